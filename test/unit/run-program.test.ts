import { describe, expect } from "vitest";
import { runProgram } from "../../src/core/machine/run-program.ts";
import { test } from "../support/fixture.ts";

const sh = (box, script: string, options = {}) =>
  runProgram(["sh", "-c", script], { timeoutMs: 15_000, ...options }, box.env);

describe("running a program", () => {
  test("gives its status and both outputs, whole", async ({ box }) => {
    const input = "é€".repeat(100_000);
    expect(await sh(box, "cat; echo no >&2; exit 3", { input })).toEqual({
      status: 3,
      stdout: input,
      stderr: "no\n",
    });
  });

  test("says why it gave no answer", async ({ box }) => {
    await expect(runProgram(["absent"], { timeoutMs: 15_000 }, box.env)).rejects.toThrow("not installed");
    await expect(sh(box, "sleep 600; :", { timeoutMs: 50 })).rejects.toThrow("did not answer");
    await expect(sh(box, "kill -KILL $$")).rejects.toThrow("could not run (SIGKILL)");
    await expect(sh(box, "exec cat /dev/zero", { timeoutMs: 60_000 })).rejects.toThrow("printed more than");
  });

  test("starts it again after the two hangups of a closing terminal, but not for ever", async ({ box }) => {
    const twice = 'echo >>"$HOME/starts"; [ $(wc -l <"$HOME/starts") -gt 2 ] || kill -HUP $$; echo ran';
    expect(await sh(box, twice)).toMatchObject({ status: 0, stdout: "ran\n" });
    await expect(sh(box, "kill -HUP $$")).rejects.toThrow("could not run (SIGHUP)");
  });
});
