import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, type Sandbox, until } from "../support/sandbox.ts";

/** Has the real tmux print another format in place of a pane's pid. */
const printPidAs = (box: Sandbox, format: string) =>
  box.program(
    "tmux",
    `for word; do shift; set -- "$@" "$(printf '%s.' "$word" | sed 's/#{pane_pid}/${format}/')"; done
for word; do shift; set -- "$@" "\${word%.}"; done
exec ${programs.tmux.path} "$@"`,
  );

describeWith(["tmux"], "a pane", () => {
  test("that is dead and has no pid, as from tmux 3.8, is an exited node that wakes", async ({ box }) => {
    const [{ name }, other] = [await box.json("new"), await box.json("new")];
    await box.type(name, "exit 3");
    await expect.poll(() => box.format(name, "#{pane_dead}")).toBe("1");
    printPidAs(box, "#{?pane_dead,,#{pane_pid}}");
    const { sessions } = await box.json("ls");
    expect(sessions.find((each) => each.name === other.name).memoryBytes).toBeGreaterThan(0);
    expect((await box.json("wake", name)).ok).toBe(true);
    expect(await box.format(name, "#{pane_dead}")).toBe("0");
  });

  test.for(["", "what", "1\t2"])(
    "whose pid reads %j leaves its session unmeasured and spared, and the others as they are",
    async (text, { box }) => {
      const [odd, other] = [await box.json("new"), await box.json("new")];
      await until(async () => (await box.screen(odd.name)).includes("$"));
      const pid = Number(await box.format(odd.name, "#{pane_pid}"));
      printPidAs(box, `#{?#{==:#{pane_pid},${pid}},${text},#{pane_pid}}`);

      for (const command of ["ls", "status"]) {
        const { sessions } = await box.json(command);
        const bytes = Object.fromEntries(sessions.map(({ name, memoryBytes }) => [name, memoryBytes]));
        expect(bytes).toEqual({ [odd.name]: null, [other.name]: expect.any(Number) });
      }
      const { verdicts } = await box.json("reap", "--dry-run");
      expect(verdicts.find(({ name }) => name === odd.name)).toMatchObject({
        action: "keep",
        reason: expect.stringContaining("could not be understood"),
      });
      expect((await box.json("sleep", odd.name)).ok).toBe(false);
      await box.json("wake", odd.name);
      expect(isRunning(pid)).toBe(true);
    },
  );

  test("whose options hold our separators spoils nothing", async ({ box }) => {
    const { name } = await box.json("new");
    for (const option of ["@moorage-mail", "@moorage-rings"])
      await box.tmux("node-terminal", "set-option", "-p", "-t", `=${name}:`, option, "a\tb\n$1\tc");
    expect((await box.json("ls")).sessions).toMatchObject([{ name, memoryBytes: expect.any(Number) }]);
  });
});
