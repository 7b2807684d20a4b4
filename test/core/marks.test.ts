import { readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MB, type Sandbox, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, tell } from "../support/stand-ins.ts";

const isStopped = (pid: number) => readFileSync(`/proc/${pid}/stat`, "utf8").includes(") T ");

/** Time is faked, so the machine is too. */
function smallMachine(box: Sandbox, more = {}) {
  const machine = new LocalMachine(box.env);
  const memory = { totalBytes: 4096 * MB, availableBytes: 2048 * MB, swap: null, limited: false, ...more };
  vi.spyOn(machine, "memory").mockResolvedValue(memory);
  return machine;
}

const warningsOf = async (box: Sandbox) =>
  Promise.all(["ls", "status", "log"].map(async (command) => (await box.moorage(command)).stderr));

describeWith(["tmux"], "with only a daemon and the command line", () => {
  test("a runaway is warned of, and its pause outlives a restart", async ({ box }) => {
    const first = await superviseHere(box, { machine: smallMachine(box) });
    const grow = `$| = 1; while (<STDIN>) { push @held, "x" x (50 * ${MB}); print "grown ", scalar @held, "\\n" }`;
    const { session } = await first.newNode({ title: "Leaky", command: ["perl", "-e", grow] });
    for (let count = 1; count <= 4; count++) {
      await box.type(session.name, "");
      await until(async () => (await box.screen(session.name)).includes(`grown ${count}`));
      await first.clock.advance(15_000);
    }
    const { pid } = (await until(() => first.seen.notices[0])).runaway.process;
    const warned = expect.stringMatching(`perl is growing fast in Leaky.*"moorage pause ${pid}"`);
    expect(await warningsOf(box)).toEqual([warned, warned, warned]);
    expect((await box.json("log")).events).toMatchObject([{ action: "warning", name: session.name }]);

    expect(await box.json("pause", String(pid))).toEqual({ ok: true, pid });
    first.stop();
    const paused = expect.stringContaining(`"moorage continue ${pid}"`);
    expect(await warningsOf(box)).toEqual([paused, paused, paused]);
    const { seen, clock } = await superviseHere(box);
    await clock.advance(90_000);
    expect([isStopped(pid), seen.notices]).toMatchObject([true, [{ runaway: { paused: true } }]]);

    await box.json("continue", String(pid));
    await box.type(session.name, "");
    await expect.poll(() => box.screen(session.name)).toContain("grown 5");
    await clock.advance(15_000);
    await expect.poll(() => seen.notices).toEqual([]);
  });

  test("ptys that run out are warned of", async ({ box }) => {
    await superviseHere(box, { machine: smallMachine(box, { ptys: { used: 95, limit: 100 } }) });
    const warned = expect.stringContaining("is running out of ptys. 95 of 100");
    expect(await warningsOf(box)).toEqual([warned, warned, warned]);
  });

  test("a pause that would let a shell run the rest of its line says so first", async ({ box }) => {
    const { name } = await box.json("new");
    await box.type(
      name,
      "sh -c 'echo $$ >typed; sh -c \"echo \\$\\$ >below; exec sleep 600\"; :'; echo NE''XT",
    );
    const [typed, below] = [await box.pidFrom("typed"), await box.pidFrom("below")];
    expect((await box.json("pause", String(typed))).reason).toMatch(
      /runs the rest of that command line.*--yes/,
    );
    expect((await box.json("pause", await box.format(name, "#{pane_pid}"))).reason).toContain(
      "tmux would continue",
    );
    expect(await box.json("pause", String(below))).toMatchObject({ ok: true });
    await until(() => isStopped(below));
    await box.json("continue", String(below));
    expect([isStopped(typed), isStopped(below), await box.screen(name)]).toEqual([
      false,
      false,
      expect.not.stringContaining("NEXT"),
    ]);
    expect((await box.json("ls")).warnings).toEqual([]);
  });
});

describeWith(["tmux"], "Sleep all", () => {
  test("lists what can never sleep as left alone, and keeps its other promises over a restart", async ({
    box,
  }) => {
    installStandIns(box);
    box.program("my-wrapper", "claude; sleep 600");
    const [finishes, drafted, wrapped] = [
      await idleAgent(box),
      await idleAgent(box),
      await idleAgent(box, "my-wrapper"),
    ];
    for (const { name } of [finishes, drafted, wrapped]) await tell(box, name, ["work"]);
    const first = await superviseHere(box);
    const { closings } = await first.call("closing.plan", { which: "all" });
    const done = await first.call("closing.run", { which: "all", sessions: closings.map(({ ref }) => ref) });
    expect(
      Object.fromEntries(done.closings.map(({ ref, action, reason }) => [ref.name, [action, reason]])),
    ).toEqual({
      [finishes.name]: ["defer", "Its agent is working."],
      [drafted.name]: ["defer", "Its agent is working."],
      [wrapped.name]: ["keep", expect.stringContaining("was started by my-wrapper")],
    });
    first.stop();
    expect((await box.moorage("status")).stdout.match(/working, finishing/g)).toHaveLength(2);

    const { clock, seen, status, view } = await superviseHere(box);
    for (const { name } of [finishes, drafted]) await tell(box, name, ["done"]);
    (await view((await until(() => status(drafted.name))).nodeId)).write("one more thing");
    await until(async () => (await box.screen(drafted.name)).includes("one more thing"));
    await clock.advance(3000);
    await expect
      .poll(() => seen.notices)
      .toMatchObject([
        { title: "Sleep all left 1 session awake", text: expect.stringContaining("typed into") },
      ]);
    expect((await box.sessionNames()).sort()).toEqual([drafted.name, wrapped.name].sort());
    const { events, warnings } = await box.json("log");
    expect([events.at(-1), warnings]).toMatchObject([
      { action: "keep", name: drafted.name },
      [expect.stringContaining("left 1 session awake")],
    ]);
  });
});
