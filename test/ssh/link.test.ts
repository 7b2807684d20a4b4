import { expect } from "vitest";
import { openChannelOn } from "../../src/core/machine/ssh/channels.ts";
import { query, supervise, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, signal, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

const LONG_MS = 40_000;

/** Every state that a node and its link were ever shown in. */
function record(window, nodeId: string, machine: string) {
  const seen = { node: new Set<string>(), link: new Set<string>() };
  window.client.subscribe("workspace", ({ nodes }) =>
    seen.node.add(nodes.find(({ id }) => id === nodeId).state),
  );
  window.client.subscribe("machines", (machines) =>
    seen.link.add(machines.find(({ id }) => id === machine).link),
  );
  return seen;
}

describeWith(["tmux", "sshd"], "a link", () => {
  test("that blips shows only a mark, and loses no key", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    const view = await window.view(node.id);
    view.write("echo first-$((1+1))\r");
    await until(() => view.output.includes("first-2"));
    // Keys are known to have arrived a round trip after their answer, and a break before that is a gap.
    await window.sweep(remote.machine);
    const seen = record(window, node.id, remote.machine);

    remote.wire.down();
    await until(() => window.link(remote.machine) === "blip");
    view.write("echo typed-$((20+3))\r");
    remote.wire.up();
    await until(() => view.output.includes("typed-23"));
    expect([view.closed, view.gaps]).toEqual([null, 0]);
    expect(seen).toEqual({ node: new Set(["live"]), link: new Set(["up", "blip"]) });
  });

  test("that is out for long says so, retries, and then compares and starts nothing", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, wire, machine } = remote;
    installStandIns(far);
    const window = await supervise(box);
    const [agent, doomed] = [
      await newRemoteNode(window, remote, { command: ["claude"] }),
      await newRemoteNode(window, remote),
    ];
    const { name } = agent.session;
    await ready(far, name, 1, REMOTE);
    await tell(far, name, ["hello"], REMOTE);
    await until(() => window.status(name).turn === "working");
    await tell(far, name, ["done"], REMOTE);
    await until(() => window.status(name).unread);
    const view = await window.view(agent.id);
    await until(() => !window.status(name).unread);
    const { pid } = window.status(name).agent;

    wire.down();
    await until(() => window.node(agent.id).state === "unreachable" && view.closed);
    expect(window.link(machine)).toBe("reconnecting");
    expect(window.status(name)).toMatchObject({ agent: { pid }, turn: "idle", asleep: false });
    await far.tmux(REMOTE, "kill-session", "-t", `=${doomed.session.name}`);
    await far.orphan("nt-new", undefined, REMOTE);

    wire.up();
    await until(() => window.node(agent.id).state === "live", LONG_MS);
    expect(window.node(doomed.id).state).toBe("asleep");
    await expect.poll(() => window.status("nt-new")?.claim).toBe("orphan");
    expect(window.status(name)).toMatchObject({ agent: { pid }, turn: "idle", unread: null });
    expect((await far.sessionNames(REMOTE)).sort()).toEqual([name, "nt-new"].sort());
    expect((await window.view(agent.id)).closed).toBe(null);
  });

  test("whose master hangs fails what waits on it, and is built again", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await superviseHere(box);
    const node = await newRemoteNode(window, remote);
    // A sweep behind another read would begin only on the new master.
    // This one sees the earlier reads out, and no timer starts another while time stands still.
    await window.sweep(remote.machine);
    remote.wire.freeze();
    expect(await window.client.call("machine.sweep", { machine: remote.machine })).toEqual({
      ok: false,
      reason: expect.stringContaining("stopped answering"),
    });
    await until(() => window.link(remote.machine) === "up" && window.node(node.id).state === "live");
    expect((await window.sweep(remote.machine)).sessions).toHaveLength(1);
    expect(remote.logins()).toBe(2);
  });

  test("that drops during a start leaves one session at most, and a node for it", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, wire, machine } = remote;
    const window = await supervise(box);
    await newRemoteNode(window, remote);
    far.program(
      "tmux",
      `${onPath("tmux")} "$@" || exit; case "$*" in *new-session*) echo $$ >$HOME/started; sleep 600;; esac`,
    );
    const start = window.client.call("node.create", { place: { machine, folder: "~" } });
    await far.pidFrom("started");
    wire.down();
    expect((await start).ok).toBe(false);
    wire.up();
    await window.call("machine.connect", { machine });
    await expect.poll(() => window.seen.workspace.nodes.map(({ state }) => state)).toEqual(["live", "live"]);
    expect(await far.sessionNames(REMOTE)).toHaveLength(2);
  });

  test("that drops right after every login backs off", async ({ box }) => {
    const remote = await startSshd(box);
    await box.json("new", "--host", "far");
    remote.far.write("home/.bashrc", "exec </dev/null\n");
    const window = await supervise(box);
    await until(() => window.link(remote.machine) === "reconnecting" || remote.logins() > 10);
    expect(remote.logins()).toBeLessThan(10);
  });

  test("gives up on a terminal whose login never ends", { timeout: 90_000 }, async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    remote.far.write("home/.bashrc", "[ ! -t 0 ] || { echo $$ >~/waiting; read -r answer; }\n");
    await expect(window.view(node.id)).rejects.toThrow("did not open a terminal within");
    const shell = await remote.far.pidFrom("waiting");
    await until(() => !isRunning(shell));
  });

  test("opens a terminal whose first bytes were flushed away", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    remote.far.write(
      "far-login",
      `#!/bin/sh\ncd; [ ! -t 0 ] || SSH_ORIGINAL_COMMAND=$(printf %s "$SSH_ORIGINAL_COMMAND" | sed 's/ printf .045s / : /')\nexec "$SHELL" -c "$SSH_ORIGINAL_COMMAND"\n`,
    );
    const view = await window.view(node.id);
    view.write("echo typed-$((20+3))\r");
    await expect.poll(() => view.output).toContain("typed-23");
  });

  test("takes back the channels of terminals that could not be spawned", async ({ box }) => {
    const remote = await startSshd(box);
    const { link } = (await (await superviseHere(box)).core.machines.find("far")).machine;
    const spawn = () => Promise.reject(new Error("no pty"));
    for (let count = 0; count < 20; count++)
      await expect(openChannelOn(link, "terminal", spawn)).rejects.toThrow("no pty");
    expect(remote.logins()).toBe(1);
  });

  test("is tried at once when the laptop wakes", async ({ box }) => {
    const remote = await startSshd(box);
    const { wire, machine } = remote;
    await box.json("new", "--host", "far");
    wire.down();
    const window = await superviseHere(box);
    // Each failure doubles the wait, to a minute.
    for (let attempt = 0; attempt < 7; attempt++) await window.client.call("machine.connect", { machine });
    expect(window.link(machine)).toBe("reconnecting");
    wire.up();
    window.clock.time += 8 * 3600_000;
    await until(() => window.link(machine) === "up");
  });

  test("that is disconnected on purpose shows it at once, stays down, and ends nothing", async ({ box }) => {
    const remote = await startSshd(box);
    const { machine } = remote;
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    const view = await window.view(node.id);
    await window.call("machine.disconnect", { machine });
    expect([window.link(machine), window.node(node.id).state]).toEqual(["off", "unreachable"]);
    await until(() => view.closed);
    expect((await window.client.call("machine.sweep", { machine })).reason).toContain("was disconnected");
    expect(remote.logins()).toBe(1);
    await window.call("machine.connect", { machine });
    await until(() => window.node(node.id).state === "live");
  });

  test("ends with a supervisor that is killed, and its sessions do not", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const node = await newRemoteNode(window, remote);
    await window.view(node.id);
    const helpers = query(box, "SELECT pid FROM ledger_processes WHERE role = 'helper'").map(
      ({ pid }) => pid,
    );
    expect(helpers.filter(isRunning)).toHaveLength(2);
    window.child.kill("SIGKILL");
    await until(() => !helpers.some(isRunning));
    expect(await remote.far.sessionNames(REMOTE)).toEqual([node.session.name]);
  });

  test("carries forty terminals against a default sshd, and brings them back after a drop", {
    timeout: 180_000,
  }, async ({ box }) => {
    const remote = await startSshd(box, { sshdConfig: "MaxStartups 2" });
    const window = await supervise(box);
    const nodes = [];
    while (nodes.length < 40) nodes.push(await newRemoteNode(window, remote, { command: ["cat"] }));
    const views = await Promise.all(nodes.map(({ id }) => window.view(id)));
    const echo = async (word: string) => {
      for (const view of views) view.write(`${word}\r`);
      await until(() => views.every(({ output }) => output.includes(word)), 60_000);
    };
    await echo("before");
    expect(remote.logins()).toBe(5);
    expect((await window.sweep(remote.machine)).sessions).toHaveLength(40);

    remote.wire.cut();
    await until(() => remote.logins() > 5);
    await echo("after");
    expect(window.seen.workspace.nodes.filter(({ state }) => state !== "live")).toEqual([]);
    expect(remote.logins()).toBe(10);
  });

  test("logs in once for each master after a drop that reaches the first one last", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const views = [];
    while (remote.logins() < 2) {
      views.push(await window.view((await newRemoteNode(window, remote, { command: ["cat"] })).id));
    }
    const echo = async (word: string) => {
      for (const view of views) view.write(`${word}\r`);
      await until(() => views.every(({ output }) => output.includes(word)));
    };

    remote.wire.freeze();
    remote.wire.cut({ sparing: 1 });
    await until(() => window.link(remote.machine) === "blip");
    remote.wire.cut();
    await until(() => window.link(remote.machine) === "up");
    await echo("after");
    expect(remote.logins()).toBe(4);

    remote.wire.cut({ sparing: 1 });
    await until(() => remote.logins() > 4);
    await echo("alone");
    expect(remote.logins()).toBe(5);
  });

  test("opens further masters where sshd allows few channels", async ({ box }) => {
    const remote = await startSshd(box, { sshdConfig: "MaxSessions 2" });
    const window = await supervise(box);
    const nodes = [await newRemoteNode(window, remote), await newRemoteNode(window, remote)];
    for (const { id } of nodes) expect((await window.view(id)).closed).toBe(null);
    expect((await window.sweep(remote.machine)).sessions).toHaveLength(2);
  });

  test("shows a tmux server that dies as one event, with its nodes asleep", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const nodes = [await newRemoteNode(window, remote), await newRemoteNode(window, remote)];
    signal(Number(await remote.far.format(nodes[0].session.name, "#{pid}", REMOTE)), "SIGKILL");
    await until(() => nodes.every(({ id }) => window.node(id).state === "asleep"));
    expect((await window.call("profile.log", { limit: 10 })).events).toMatchObject([
      { action: "lost", machine: remote.machine, name: "2 sessions" },
    ]);
    expect(await window.call("node.wakeAll", { nodeIds: nodes.map(({ id }) => id) })).toMatchObject({
      woken: 2,
    });
  });
});

describeWith(["tmux", "sshd"], "a supervisor with no descriptor left", () => {
  test("fails the calls that need a new channel, and lives on", async ({ box, skip }) => {
    if (!onPath("prlimit")) skip();
    const { machine } = await startSshd(box);
    const window = await supervise(box);
    await window.call("machine.find", { destination: "far" });
    await window.sweep(machine);
    const allow = (count: number) => box.run("prlimit", [`--pid=${window.child.pid}`, `--nofile=${count}:`]);
    await allow(3);
    const readings = await Promise.all([1, 2, 3].map(() => window.call("machine.memory", { machine })));
    expect(readings).toContainEqual(expect.objectContaining({ reason: expect.stringContaining("EMFILE") }));
    await allow(1024);
    expect((await window.call("machine.memory", { machine })).reason).toBe(null);
  });
});
