import { expect } from "vitest";
import { ProgramPool } from "../../src/core/machine/program-pool.ts";
import { runProgram } from "../../src/core/machine/run-program.ts";
import { quote, runScript, SCRIPT_SHELL } from "../../src/core/support/programs.ts";
import { test } from "../support/fixture.ts";
import { isRunning, until } from "../support/sandbox.ts";

const AWKWARD = 'it\'s "é" $(echo no) `echo no` \\n %s\n\n#nonce end\n';

/** A shell words a syntax error by how it was given the script. */
const withoutWording = (result) => ({
  ...result,
  stderr: result.stderr.replace(/.*syntax error.*/is, "bad"),
});

test("a program gives the same from the pool as by itself, also many at once", async ({ box }) => {
  const pool = new ProgramPool(box.env);
  box.onDispose(() => pool.dispose());
  const calls: [string[], string?][] = [
    [["printf", "%s", AWKWARD]],
    [["cat"], AWKWARD],
    [["cat"]],
    [["sh", "-c", 'printf "$HOME $PWD"; echo wrong >&2; exit 3']],
    [["moorage-no-such-program"]],
    [SCRIPT_SHELL, `printf '%s|' "$left" "$PWD" $# ${quote(AWKWARD)}; left=over; cd; echo wrong >&2; exit 4`],
    [SCRIPT_SHELL, "{ if; } 2>/dev/null"],
  ];
  const outcomes = (run) =>
    Promise.all(
      calls.map(([argv, input]) =>
        run(argv, { timeoutMs: 10_000, input }).then(withoutWording, ({ message }) => message),
      ),
    );
  const direct = await outcomes((argv, options) => runProgram(argv, options, box.env));
  expect(direct[1].stdout).toBe(AWKWARD);
  for (const _round of [1, 2])
    expect(await outcomes((argv, options) => pool.run(argv, options))).toEqual(direct);
});

test("one that takes too long is ended, and the next is not given its output", async ({ box }) => {
  const pool = new ProgramPool(box.env, 500);
  const slow = pool.run(["sh", "-c", "echo $$ >~/pid; echo early; exec sleep 600"], { timeoutMs: 1500 });
  await expect(slow).rejects.toThrow("sh did not answer within 1 s.");
  const pid = await box.pidFrom("pid");
  await until(() => !isRunning(pid));
  const { stdout } = await pool.run(["sh", "-c", "echo $PPID"], { timeoutMs: 10_000 });
  expect(stdout).toMatch(/^\d+\n$/);
  await until(() => !isRunning(Number(stdout)));
});

test("a script knows its own pid, which is that of the program that it becomes", async ({ box }) => {
  const pool = new ProgramPool(box.env, 500);
  const [own, became] = (await runScript(pool, "echo $$; exec sh -c 'echo $$'")).split("\n");
  expect(own).toBe(became);
});
