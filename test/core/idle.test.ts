import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { callsOf, installMacTools } from "../support/mac-tools.ts";
import { describeWith } from "../support/programs.ts";
import { MB, signal, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns } from "../support/stand-ins.ts";

const MINUTE = 60_000;

/** Time is faked, and so is the machine's memory, which other tests move. */
async function watched(box, system: NodeJS.Platform = "linux") {
  if (system === "darwin") installMacTools(box);
  const machine = new LocalMachine(box.env, system);
  const memory = { totalBytes: 4096 * MB, availableBytes: 2048 * MB, swap: null, limited: false };
  vi.spyOn(machine, "memory").mockImplementation(async () => ({ ...memory }));
  const [looks, tables] = [vi.spyOn(machine, "quickLook"), vi.spyOn(machine, "snapshot")];
  const supervisor = await superviseHere(box, { machine });
  const { observer, tracker } = supervisor.core.machines.local;
  const lookedAt = () => looks.mock.calls.flatMap(([{ pids }]) => pids);
  async function pass(ms: number) {
    for (const spy of [looks, tables]) spy.mockClear();
    await supervisor.clock.advance(ms);
    await tracker.caughtUp();
  }
  /** The kernel's clock cannot be moved, so each terminal is given the times of one that was last used long ago. */
  const fallQuiet = () =>
    until(async () => {
      const longAgo = new Date(Date.UTC(2020, 0));
      await observer.list();
      for (const { tty } of observer.sessions.flatMap(({ panes }) => panes))
        utimesSync(tty, longAgo, longAgo);
      await box.tmux("node-terminal", "has-session");
      await pass(7000);
      await pass(1000);
      return lookedAt().length === 0;
    });
  return { ...supervisor, memory, tracker, tables, lookedAt, pass, fallQuiet };
}

const inFront = (box, name: string, command: string) =>
  until(async () => (await box.format(name, "#{pane_current_command}")) === command);

describeWith(["tmux"], "an idle supervisor", () => {
  describe.for(["linux", "darwin"] as const)("on %s", (system) => {
    test("finds an agent within a second after a long quiet, and clears one that goes without a word", async ({
      box,
    }) => {
      box.program("aider", 'echo $$ >"$HOME/pid"; read -r line');
      const { newNode, tracker, pass, fallQuiet, lookedAt } = await watched(box, system);
      const [{ name, run }, other] = [(await newNode()).session, (await newNode()).session];
      await fallQuiet();
      await pass(2 * MINUTE);

      await box.type(name, "sh -c 'aider; exec sleep 600' >/dev/null 2>&1");
      const pid = await box.pidFrom("pid");
      await until(async () => (await box.screen(name)).includes("aider"));
      await pass(1000);
      expect(tracker.agentOf(run)?.presence).toMatchObject({ name: "aider", pid });
      expect(lookedAt()).not.toContain(Number(await box.format(other.name, "#{pane_pid}")));

      await fallQuiet();
      signal(pid, "SIGKILL");
      await inFront(box, name, "sleep");
      await pass(1000);
      expect(tracker.agentOf(run)).toBeNull();
    });
  });

  test("finds an agent by one look, although it has set its title since the last", async ({ box }) => {
    box.program("aider", `printf '\\033]2;busy\\007'; read -r line`);
    const { newNode, tracker, fallQuiet } = await watched(box);
    const { name, run } = (await newNode()).session;
    await fallQuiet();
    await box.type(name, "aider");
    await until(async () => (await box.format(name, "#{pane_title}")) === "busy");
    // The clock stands still, so no second look follows.
    await tracker.tickStirring();
    await expect.poll(() => tracker.agentOf(run)?.presence.name).toBe("aider");
  });

  test("runs neither ps nor top on a Mac between its samples", async ({ box }) => {
    const { newNode, pass, fallQuiet } = await watched(box, "darwin");
    await newNode();
    await fallQuiet();
    const calls = () => [callsOf(box, "ps").length, callsOf(box, "top").length];
    await pass(3 * MINUTE);
    const before = calls();
    await pass(2 * MINUTE);
    expect(calls()).toEqual(before);
  });

  test("hears of a turn that only a file tells, and of a client that only looks", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const { status, core, tracker, pass, fallQuiet } = await watched(box);
    const [{ session }] = core.layout.nodes();
    await fallQuiet();
    await pass(2 * MINUTE);
    await expect.poll(() => status(name)).toMatchObject({ turn: "idle", watched: false });
    const file = join(box.home, `.claude/sessions/${status(name).agent.pid}.json`);
    writeFileSync(file, readFileSync(file, "utf8").replace("idle", "waiting"));
    // The clock stands still, so no sample can tell.
    const afterALook = (read: () => unknown) => expect.poll(() => tracker.tickStirring().then(read));
    await afterALook(() => tracker.agentOf(session.run).turn).toBe("needs-you");

    if ((await box.format(name, "#{@moorage-rings}")) !== "1") return;
    box.spawn("tmux", ["-L", "node-terminal", "-C", "attach-session", "-t", `=${name}`]);
    await afterALook(() => status(name).watched).toBe(true);
  });

  test("samples less and less often, and as before once anything happens or memory is short", async ({
    box,
  }) => {
    const { newNode, memory, tables, pass, fallQuiet, core, clock } = await watched(box);
    const { name } = (await newNode()).session;
    await box.type(name, "sleep 6000");
    await inFront(box, name, "sleep");
    const tablesIn = async (ms: number) => pass(ms).then(() => tables.mock.calls.length);
    await fallQuiet();
    expect(await tablesIn(2 * MINUTE)).toBeLessThanOrEqual(3);
    expect(await tablesIn(10 * MINUTE)).toBe(2);
    const history = core.history.readUntil("local", 0, clock.now());
    expect(history.map((series) => series.name)).toEqual(expect.arrayContaining(["", name]));
    expect(history.flatMap(({ points }) => points.filter(([, bytes]) => bytes === null))).toEqual([]);

    memory.availableBytes = 100 * MB;
    expect(await tablesIn(MINUTE)).toBe(4);
    memory.availableBytes = 2048 * MB;
    await pass(2 * MINUTE);
    expect(await tablesIn(MINUTE)).toBe(0);

    await box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "C-c");
    await until(async () => (await box.screen(name)).match(/\$/g).length > 1);
    expect(await tablesIn(16_000)).toBeGreaterThan(0);
  });

  test("warns of a leak that prints nothing, within a minute", async ({ box }) => {
    const { newNode, memory, core, pass, fallQuiet } = await watched(box);
    const grow = `sub note { open(F, ">$ENV{HOME}/$_[0]"); print F $$; close F }
      $SIG{USR1} = sub { push @held, "x" x (50 * ${MB}); note("grown" . @held) }; note("pid"); sleep 600 while 1`;
    await newNode({ title: "Leaky", command: ["perl", "-e", grow] });
    const pid = await box.pidFrom("pid");
    await fallQuiet();
    await pass(2 * MINUTE);

    for (let count = 1; count <= 4; count++) {
      signal(pid, "SIGUSR1");
      await box.pidFrom(`grown${count}`);
      memory.availableBytes -= 50 * MB;
      await pass(15_000);
    }
    expect(core.guard.notices()).toMatchObject([{ runaway: { process: { pid } } }]);
  });
});
