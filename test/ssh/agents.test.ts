import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MB, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { writeTalk } from "../support/transcripts.ts";

describeWith(["tmux", "sshd"], "an agent over SSH", () => {
  for (const agent of ["claude", "codex"]) {
    test(`${agent} is found, needs you while off screen, and sleeps and wakes in its conversation`, async ({
      box,
    }) => {
      const remote = await startSshd(box);
      const { far, machine } = remote;
      installStandIns(far);
      const window = await supervise(box);
      const node = await newRemoteNode(window, remote, { command: [agent] });
      const { name } = node.session;
      const id = await ready(far, name, 1, REMOTE);
      expect((await window.call("agent.installed", { machine })).agents).toContainEqual(
        expect.objectContaining({ name: agent }),
      );
      await until(() => window.status(name).agent);
      await tell(far, name, ["hello", "ask"], REMOTE);
      await expect
        .poll(() => window.status(name))
        .toMatchObject({ turn: "needs-you", unread: { kind: "needs-you" } });
      expect((await box.json("sleep", name, "--host", "far")).ok).toBe(false);

      await tell(far, name, ["done"], REMOTE);
      const { pid } = window.status(name).agent;
      await until(() => window.status(name).turn === "idle");
      expect((await box.json("sleep", name, "--host", "far")).freedBytes).toBeGreaterThan(MB);
      expect([isRunning(pid), await far.sessionNames(REMOTE)]).toEqual([false, []]);
      expect((await box.json("wake", name, "--host", "far")).ok).toBe(true);
      expect(await ready(far, name, 1, REMOTE)).toBe(id);
      expect(existsSync(join(box.home, ".moorage"))).toBe(false);
    });
  }

  test("is idle again after a busy title that only listings have shown", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, machine } = remote;
    installStandIns(far);
    const window = await superviseHere(box);
    const { name, run } = (await newRemoteNode(window, remote, { command: ["codex"] })).session;
    await ready(far, name, 1, REMOTE);
    await window.sweep(machine);
    const { tracker, observer } = window.core.machines.get(machine);
    async function turnAfterLooks() {
      for (let look = 0; look < 3; look++) await tracker.tick();
      return tracker.agentOf(run)?.turn;
    }
    await expect.poll(turnAfterLooks).toBe("idle");

    const idle = await far.format(name, "#{pane_title}", REMOTE);
    const entitle = (title: string) => far.tmux(REMOTE, "select-pane", "-t", `=${name}:`, "-T", title);
    for (const listings of [1, 2]) {
      await entitle(`⠋ ${idle}`);
      for (let each = 0; each < listings; each++) await observer.list();
      await entitle(idle);
      await tracker.tick();
      expect(tracker.agentOf(run)?.turn, `after ${listings}`).toBe("idle");
    }
  });

  test("has its conversations listed in pages, and resumed, but not searched", async ({ box }) => {
    const { far, machine } = await startSshd(box);
    installStandIns(far);
    const turns = [{ prompt: "heron", reply: "Done." }];
    for (let nth = 0; nth < 120; nth++)
      writeTalk(far.home, "claude", { id: randomUUID(), folder: far.home, turns });
    const { call, node } = await supervise(box);
    await call("machine.find", { destination: "far" });
    const { projectId } = await call("project.create", { machine, folder: far.home });
    const first = await call("conversation.list", { projectId });
    const second = await call("conversation.list", { projectId, after: first.next });
    const ids = new Set([...first.conversations, ...second.conversations].map(({ id }) => id));
    expect([first.total, first.conversations.length, second.next, ids.size]).toEqual([120, 100, null, 120]);
    const [{ id }] = second.conversations;
    const { nodeId } = await call("conversation.resume", { agent: "claude", id, projectId });
    expect(await ready(far, node(nodeId).session.name, 1, REMOTE)).toBe(id);
    expect((await box.json("search", "heron")).matches).toEqual([]);
  });

  test("is put to sleep by free, and a shell comes back with its scrollback", async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    const [agent, shell] = [
      (await box.json("new", "--host", "far", "--", "claude")).name,
      (await box.json("new", "--host", "far")).name,
    ];
    await ready(far, agent, 1, REMOTE);
    await tell(far, agent, ["hello", "done"], REMOTE);
    await far.type(shell, 'echo "it\'s $((6*7)) é"', REMOTE);
    await until(async () => (await far.screen(shell, REMOTE)).includes("it's 42 é"));
    await box.json("sleep", shell, "--host", "far");
    expect(await box.json("free", "1M", "--host", "far", "--yes")).toMatchObject({
      ok: true,
      ended: [{ name: agent }],
    });
    await box.json("wake", shell, "--host", "far");
    await until(async () => (await far.screen(shell, REMOTE)).includes("it's 42 é"));
  });

  test("does not sleep where nothing can be kept for its wake", async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    // Unlike a folder's mode, this stops root too.
    far.write("home/.local/state", "");
    const { name } = await box.json("new", "--host", "far", "--", "claude");
    await ready(far, name, 1, REMOTE);
    await tell(far, name, ["hello", "done"], REMOTE);
    expect((await box.json("sleep", name, "--host", "far")).reason).toContain(
      "What a wake needs cannot be kept",
    );
    expect(await far.sessionNames(REMOTE)).toEqual([name]);
  });

  test("is left alone by the reaper until that is turned on for its machine", async ({ box }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    installStandIns(far);
    const reaper = { idleTimeoutHours: 0.01, graceHours: 0.01 };
    box.write("profile/settings.json", JSON.stringify({ reaper }));
    const window = await superviseHere(box);
    const node = await newRemoteNode(window, remote, { command: ["claude"] });
    await ready(far, node.session.name, 1, REMOTE);
    await tell(far, node.session.name, ["hello", "done"], REMOTE);
    await window.call("project.update", { projectId: node.projectId, open: false });
    await window.clock.advance(130_000);
    expect((await box.json("reap", "--host", "far")).verdicts).toMatchObject([
      { action: "keep", reason: expect.stringContaining("reaper.machines") },
    ]);

    await window.call("profile.setSetting", { name: "reaper.machines", value: ["FAR"] });
    await window.clock.advance(130_000);
    await expect
      .poll(() => window.node(node.id))
      .toMatchObject({ state: "asleep", sleep: { by: "the reaper" } });
  });

  test("is held to the budget only once the reaper is turned on for its machine", async ({ box }) => {
    const { far } = await startSshd(box);
    installStandIns(far);
    box.write("profile/settings.json", JSON.stringify({ "budget.memory": "300M" }));
    const window = await supervise(box);
    const there = (command: string, ...words: string[]) => box.json(command, "--host", "far", ...words);
    async function start(prompt: string): Promise<string> {
      const { name } = await there("new", "--prompt", prompt, "--", "claude", "--hold", "200");
      await there("wait", name);
      return name;
    }
    const [first, second] = [await start("quickly one"), await start("quickly two")];
    expect(await there("budget")).toMatchObject({ mode: "off", limitBytes: null, awake: 2 });

    await window.call("profile.setSetting", { name: "reaper.machines", value: ["far"] });
    const third = await start("quickly three");
    expect(await far.sessionNames(REMOTE)).toEqual([third]);
    expect((await there("send", first, "quickly again", "--wait")).reply).toBe("The reply to quickly again.");
    expect((await there("read", second)).reply).toBe("The reply to quickly two.");
    expect(await there("budget")).toMatchObject({ mode: "size", limitBytes: 300 * MB, awake: 1, asleep: 2 });
  }, 180_000);

  test("that is busy is closed once it has finished", async ({ box }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    installStandIns(far);
    const window = await supervise(box);
    const { id, session } = await newRemoteNode(window, remote, { command: ["claude"] });
    await ready(far, session.name, 1, REMOTE);
    await tell(far, session.name, ["hello"], REMOTE);
    await until(() => window.status(session.name).turn === "working");
    expect((await window.call("closing.run", { which: "all", sessions: [session] })).closings).toMatchObject([
      { action: "defer" },
    ]);
    await far.type(session.name, "done", REMOTE);
    await until(() => window.node(id).state === "asleep");
  });
});
