import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { closeFinished } from "../../src/core/lifecycle/closing.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { systemClock } from "../../src/core/support/clock.ts";
import { supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { ROOT, signal, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns, ready, tell } from "../support/stand-ins.ts";

const keys = (box, name: string, key: string) =>
  box.tmux("node-terminal", "send-keys", "-t", `=${name}:`, key);

/** What is typed before the shell is back in front can still go to the agent. */
async function suspend(box, name: string) {
  await keys(box, name, "C-z");
  await until(async () => (await box.format(name, "#{pane_current_command}")) === "bash");
}

describeWith(["tmux"], "presence", () => {
  test("is found for any agent typed by hand, behind any wrapper, and cleared when it exits", async ({
    box,
  }) => {
    installStandIns(box, ["aider", "cursor-agent", "copilot", "amp", "droid", "pi", "mine"]);
    box.write("profile/settings.json", '{ "agents": [{ "name": "own", "command": "mine" }] }');
    const typed = {
      aider: "aider; sleep 30",
      cursor: "go() { cursor-agent; }; go",
      copilot: "node $(which copilot)",
      amp: "sh -c 'amp; sleep 30'",
      droid: "timeout --foreground 600 droid",
      pi: "exec pi",
      own: "mine",
    };
    const { newNode, status } = await supervise(box);
    const editor = (await newNode()).session.name;
    await box.type(editor, "tail -F claude");
    await Promise.all(
      Object.entries(typed).map(async ([agent, line]) => {
        const { name } = (await newNode()).session;
        await box.type(name, line);
        await expect
          .poll(() => status(name))
          .toMatchObject({ agent: { name: agent }, turn: "unknown", unread: null });
        await box.type(name, "quit");
        await expect.poll(() => status(name)).toMatchObject({ agent: null, turn: null });
      }),
    );
    expect(status(editor).agent).toBeNull();
  });

  test("stays with the outer agent, yields on Ctrl+Z, and returns with fg", async ({ box }) => {
    installStandIns(box);
    const { newNode, status, call } = await supervise(box);
    const { name } = (await newNode()).session;
    await box.type(name, "claude");
    const conversation = await ready(box, name);
    await tell(box, name, ["nest"]);
    await call("machine.status", { machine: "local" });
    const { pid } = status(name).agent;
    expect(status(name).agent).toMatchObject({ name: "claude", conversation });

    await suspend(box, name);
    await box.type(name, "aider");
    await expect.poll(() => status(name).agent?.name).toBe("aider");
    await ready(box, name, 2);
    await suspend(box, name);
    await box.type(name, "fg %1");
    await expect.poll(() => status(name).agent).toMatchObject({ pid, conversation });
  });

  test("returns to an agent although only a table saw the one that was in front meanwhile", async ({
    box,
  }) => {
    installStandIns(box);
    box.write("profile/settings.json", '{ "watch": false }');
    const { newNode, clock, core, call } = await superviseHere(box);
    const { name, run } = (await newNode()).session;
    const { tracker } = core.machines.local;
    const agentAfterALook = async () => {
      await clock.advance(1000);
      await tracker.caughtUp();
      return tracker.agentOf(run)?.agent.name;
    };
    await box.type(name, "claude");
    await ready(box, name);
    await expect.poll(agentAfterALook).toBe("claude");
    await agentAfterALook();

    await suspend(box, name);
    await box.type(name, "aider");
    await ready(box, name, 2);
    await call("machine.status", { machine: "local" });
    expect(tracker.agentOf(run).agent.name).toBe("aider");
    await suspend(box, name);
    await box.type(name, "fg %1");
    await until(async () => (await box.format(name, "#{pane_current_command}")) !== "bash");
    expect(await agentAfterALook()).toBe("claude");
  });

  test("reads a table only on evidence, and waits longer after each miss", async ({ box }) => {
    box.write("profile/settings.json", '{ "watch": false }');
    const machine = new LocalMachine(box.env);
    const snapshot = vi.spyOn(machine, "snapshot");
    // As if the panes never fell silent.
    vi.spyOn(machine.pulse, "usedAt").mockImplementation(Date.now);
    const { newNode, clock, core } = await superviseHere(box, { machine });
    const names = [(await newNode()).session.name, (await newNode()).session.name];
    const readsDuring = async (seconds: number) => {
      snapshot.mockClear();
      for (let second = 0; second < seconds; second++) {
        await clock.advance(1000);
        await core.machines.local.tracker.caughtUp();
      }
      return snapshot.mock.calls.length;
    };
    expect([await readsDuring(2), await readsDuring(70)]).toEqual([1, 0]);

    for (const name of names) await box.type(name, "sleep 600");
    for (const name of names)
      await until(async () => (await box.format(name, "#{pane_current_command}")) === "sleep");
    const readAt = [];
    for (let second = 0; second < 215; second++) if (await readsDuring(1)) readAt.push(second);
    const lateness = [5, 10, 20, 40, 60, 60].map((wait, index) => readAt[index + 1] - readAt[index] - wait);
    expect(readAt).toHaveLength(7);
    expect(lateness.filter((seconds) => seconds < 0 || seconds > 2)).toEqual([]);
  });

  test.for(["a first look", "a new title"])(
    "is in the answer even when %s makes the table that was asked for too old",
    async (evidence, { box }) => {
      installStandIns(box);
      const { name } = await idleAgent(box);
      const machine = new LocalMachine(box.env);
      const { core, call } = await superviseHere(box, { machine });
      const { observer, tracker } = core.machines.local;
      await observer.list();
      const snapshot = machine.snapshot.bind(machine);
      vi.spyOn(machine, "snapshot").mockImplementationOnce(async (request) => {
        if (evidence === "a first look") await tracker.tick();
        else await box.tmux("node-terminal", "select-pane", "-t", `=${name}:`, "-T", "another");
        return snapshot(request);
      });
      expect((await call("machine.status", { machine: "local" })).sessions).toMatchObject([
        { agent: { name: "claude" }, turn: "idle" },
      ]);
    },
  );

  test("is kept when the check cannot tell", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const machine = new LocalMachine(box.env);
    const { clock, call, status } = await superviseHere(box, { machine });
    await call("machine.status", { machine: "local" });
    vi.spyOn(console, "error").mockImplementation(() => {});
    vi.spyOn(machine, "quickLook").mockRejectedValue(new Error("unreadable"));
    const snapshot = await machine.snapshot({ memory: "cheap", ports: false, knownPids: [] });
    vi.spyOn(machine, "snapshot").mockResolvedValue({
      ...snapshot,
      table: { ok: false, reason: "unreadable" },
    });
    await clock.advance(20_000);
    await call("profile.log", { limit: 1 });
    expect(status(name)).toMatchObject({ agent: { name: "claude" }, turn: "idle" });
  });
});

describeWith(["tmux"], "turns", () => {
  test.for(["claude", "codex", "gemini"])(
    "of %s are followed, and mark an unwatched session unread",
    async (agent, { box }) => {
      installStandIns(box);
      const { call, status, view } = await supervise(box);
      const { name, nodeId } = await call("node.create", {
        place: { machine: "local", folder: box.home },
        agent,
      });
      const conversation = await ready(box, name);
      await expect
        .poll(() => status(name))
        .toMatchObject({
          // An empty chat of Gemini's may be another's.
          agent: { name: agent, conversation: agent === "gemini" ? null : conversation, unresumable: null },
          turn: "idle",
          unread: null,
        });

      const step = async (order: string, expected: object) => {
        await tell(box, name, [order]);
        await expect.poll(() => status(name), { timeout: 5000 }).toMatchObject(expected);
      };
      await step("hello", { turn: "working", unread: null });
      await step("ask", { turn: "needs-you", unread: { kind: "needs-you" } });
      await step("go on", { turn: "working", unread: null });
      await step("done", { turn: "idle", unread: { kind: "finished" }, agent: { conversation } });

      await view(nodeId);
      await step("ask", { turn: "needs-you", watched: true, unread: null });
      await call("window.report", { visible: false });
      await step("again", { turn: "working", watched: false });
      signal(status(name).agent.pid, "SIGKILL");
      await expect
        .poll(() => status(name))
        .toMatchObject({ agent: null, turn: null, unread: { kind: "crashed" } });
    },
  );

  test("each make one mark, and so one notification, even if too short to be seen", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const { core, call, seen, status } = await superviseHere(box, { clock: systemClock });
    const [{ session }] = seen.workspace.nodes;
    await call("machine.status", { machine: "local" });
    await until(() => status(name).turn === "idle");
    const marks = new Set();
    let hasEnded = false;
    core.attention.changed.listen(() => marks.add(core.attention.unread(session)?.at));
    core.machines.local.tracker.turned.listen(({ to }) => {
      hasEnded = to === "idle";
    });

    const sent = () => box.json("send", name, "quickly", "--wait");
    async function typed() {
      await tell(box, name, ["slowly"]);
      await until(() => status(name).turn === "working");
      await tell(box, name, ["done"]);
    }
    for (const [index, turn] of [sent, sent, typed, sent].entries()) {
      hasEnded = false;
      await turn();
      await until(() => hasEnded);
      marks.delete(undefined);
      expect(marks.size).toBe(index + 1);
    }
  });

  test("are each told once, though a look finds the status file empty in the middle of a rewrite", async ({
    box,
  }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const { core, call, status } = await superviseHere(box, { clock: systemClock });
    await call("machine.status", { machine: "local" });
    await until(() => status(name).turn === "idle");
    const told = [];
    core.log.told.listen(({ action }) => told.push(action));
    async function orders(...steps: [order: string, turn: string][]) {
      for (const [order, turn] of steps) {
        await tell(box, name, [order]);
        await until(() => status(name).turn === turn);
      }
    }

    await orders(["slowly", "working"], ["blank", "unknown"], ["done", "idle"]);
    expect(told).toEqual(["working", "finished"]);
    await orders(["blank", "unknown"], ["quickly", "idle"]);
    await expect.poll(() => told).toEqual(["working", "finished", "finished"]);
    await orders(["blank", "unknown"], ["done", "idle"], ["slowly", "working"]);
    expect(told).toEqual(["working", "finished", "finished", "working"]);
  });

  test("mark a terminal that has just left the screen, while a listing still counts our client", async ({
    box,
  }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const machine = new LocalMachine(box.env);
    const { core, call, seen, view } = await superviseHere(box, { machine });
    const { observer, tracker } = core.machines.local;
    const [{ id, session }] = seen.workspace.nodes;
    await call("machine.status", { machine: "local" });
    const terminal = await view(id);
    await tell(box, name, ["go on", "ask"]);
    const attached = await observer.list();
    expect(attached["node-terminal"]).toMatchObject({ sessions: [{ clients: 1 }] });

    let answer = null;
    vi.spyOn(machine, "listSockets").mockImplementationOnce(
      () => new Promise((resolve) => (answer = resolve)),
    );
    const slowListing = observer.list();
    await until(() => answer);
    terminal.detach();
    await until(() => !core.terminals.isShown(session.run));
    await tracker.refresh();
    expect(core.attention.unread(session)).toMatchObject({ kind: "needs-you" });
    answer(attached);
    await slowListing;
    expect(core.attention.unread(session)).toMatchObject({ kind: "needs-you" });

    box.spawn("tmux", ["-L", "node-terminal", "-C", "attach-session", "-t", `=${name}`]);
    await until(async () => (await observer.list()) && !core.attention.unread(session));
  });

  test("are read again after a restart, without an unread mark, and by status alone", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const first = await supervise(box);
    await tell(box, name, ["work"]);
    await expect.poll(() => first.status(name)?.turn).toBe("working");
    first.child.kill("SIGKILL");
    await once(first.child, "exit");
    await tell(box, name, ["ask"]);

    expect((await box.json("status")).sessions).toMatchObject([
      {
        name,
        title: "hello",
        project: "home",
        agent: { name: "claude" },
        turn: "needs-you",
        asleep: false,
        lastActiveAt: expect.any(Number),
      },
    ]);
    const second = await supervise(box);
    await expect.poll(() => second.status(name)).toMatchObject({ turn: "needs-you", unread: null });
  });

  test("one that ended while no supervisor ran is idle", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const first = await supervise(box);
    await tell(box, name, ["work"]);
    await expect.poll(() => first.status(name)?.turn).toBe("working");
    first.child.kill("SIGTERM");
    await once(first.child, "exit");
    await tell(box, name, ["done"]);
    const second = await supervise(box);
    expect(await until(() => second.status(name)?.turn)).toBe("idle");
  });

  test("go on when a subagent in the same pane reports that it stopped", async ({ box }) => {
    installStandIns(box);
    const { name, id } = await idleAgent(box);
    await tell(box, name, ["work", "nest"]);
    await until(() => readdirSync(join(box.home, ".claude/sessions")).length === 2);
    const [{ agent }] = (await box.json("status")).sessions;
    const [TMUX, TMUX_PANE] = (await box.format(name, "#{socket_path},#{pid},0 #{pane_id}")).split(" ");
    await box.run("sh", [join(ROOT, "resources/kit/claude/hooks/stop.sh")], {
      env: { TMUX, TMUX_PANE, CLAUDE_PID: String(agent.pid) },
      input: '{"hook_event_name":"SubagentStop"}',
    });
    expect(await box.format(name, "#{@moorage-mail}")).toContain(`${agent.pid}:`);
    expect((await box.json("status")).sessions).toMatchObject([
      { turn: "working", agent: { pid: agent.pid, conversation: id } },
    ]);
  });

  test("a conversation that cannot be known for sure is unknown, with the reason", async ({ box }) => {
    installStandIns(box);
    const conversationOf = async (name: string) =>
      (await box.json("status")).sessions.find((each) => each.name === name).agent;
    const { name } = await box.json("new");
    await box.type(name, "env -u CODEX_EXEC_SERVER_URL codex");
    await ready(box, name);
    expect(await conversationOf(name)).toMatchObject({
      conversation: null,
      unresumable: expect.stringContaining("--no-daemon"),
    });

    for (const agent of ["claude", "codex", "gemini"]) {
      const { name, id } = await idleAgent(box, agent);
      await tell(box, name, ["clear", "more", "done"]);
      const { conversation } = await conversationOf(name);
      expect(conversation).toEqual(agent === "gemini" ? null : expect.not.stringMatching(id));
    }
  });
});

describeWith(["tmux"], "conversations", () => {
  test("are listed from the agents' stores, and never opened twice", async ({ box }) => {
    installStandIns(box);
    const open = await idleAgent(box);
    const [codex, gemini] = [await idleAgent(box, "codex"), await idleAgent(box, "gemini")];
    for (const { name } of [codex, gemini]) await box.json("kill", name, "--yes");
    const { call, seen } = await superviseHere(box);
    await call("machine.status", { machine: "local" });
    const projectId = seen.workspace.projects[0].id;
    const list = async (refresh = false) =>
      (await call("conversation.list", { projectId, refresh })).conversations;
    expect((await call("agent.installed", { machine: "local" })).agents.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["claude", "aider"]),
    );
    expect((await list()).sort((a, b) => a.agent.localeCompare(b.agent))).toMatchObject([
      { agent: "claude", id: open.id, title: "hello", live: true },
      { agent: "codex", id: codex.id, title: "hello", live: false, nodeId: null },
      { agent: "gemini", id: gemini.id, title: "hello", live: false },
    ]);
    expect(seen.ended.map(({ id }) => id)).toEqual([gemini.id, codex.id]);

    await tell(box, open.name, ["clear", "second", "done"]);
    expect(await list()).toHaveLength(4);
    await tell(box, open.name, ["clear", "third", "done"]);
    expect(await list(true)).toHaveLength(5);

    const resume = () => call("conversation.resume", { agent: "codex", id: codex.id });
    const [first, second] = await Promise.all([resume(), resume()]);
    expect([second.nodeId, seen.workspace.nodes.length]).toEqual([first.nodeId, 2]);
    await expect
      .poll(() => box.screen(`nt-${first.nodeId}`))
      .toContain(`ready ${codex.id} with 1 earlier turns`);
    expect(seen.ended.map(({ id }) => id)).not.toContain(codex.id);
  });

  test("closing takes the idle, defers the busy until they finish, and can be cancelled", async ({ box }) => {
    installStandIns(box);
    const [idle, busy, spared] = [await idleAgent(box), await idleAgent(box), await idleAgent(box)];
    for (const { name } of [busy, spared]) await tell(box, name, ["work"]);
    const { call, status } = await supervise(box);
    const actions = ({ closings }) =>
      [idle, busy, spared].map(({ name }) => closings.find(({ ref }) => ref.name === name).action);
    const plan = await call("closing.plan", { which: "idle" });
    expect(actions(plan), JSON.stringify(plan)).toEqual(["close", "keep", "keep"]);

    const sessions = [idle, busy, spared].map(({ name }) => status(name).ref);
    expect(actions(await call("closing.run", { which: "all", sessions }))).toEqual([
      "close",
      "defer",
      "defer",
    ]);
    expect([status(idle.name).asleep, status(busy.name).finishing]).toEqual([true, true]);
    await call("closing.cancel", { sessions: [status(spared.name).ref] });
    for (const { name } of [spared, busy]) await tell(box, name, ["done"]);
    await expect.poll(() => status(busy.name).asleep).toBe(true);
    expect(await box.sessionNames()).toEqual([spared.name]);
  });

  test("a cancel holds even when it comes while the finished are being looked for", async ({ box }) => {
    installStandIns(box);
    const { name } = await idleAgent(box);
    const { core } = await superviseHere(box);
    const [{ session }] = core.layout.nodes();
    core.finishing.mark([session.run], "you");
    const closing = closeFinished(core);
    core.finishing.unmark([session.run]);
    await closing;
    expect(await box.sessionNames()).toEqual([name]);
  });
});
