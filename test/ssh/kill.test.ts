import { expect } from "vitest";
import { supervise, superviseHere } from "../support/client.ts";
import { ALL_ESCAPES, escapeFrom } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, until } from "../support/sandbox.ts";
import { addHost, newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { freePort } from "../support/wire.ts";

describeWith(["tmux", "sshd"], "a kill over SSH", () => {
  for (const socket of [REMOTE, "node-terminal"]) {
    test(`lands on an orphan on ${socket} there, and spares its namesake here`, async ({ box }) => {
      const { far } = await startSshd(box);
      await Promise.all([far.orphan("nt-a-1", undefined, socket), box.orphan("nt-a-1", undefined, socket)]);
      await far.orphan("nt-a-12", undefined, socket);
      const escaped = await escapeFrom(far, "nt-a-1", ALL_ESCAPES, socket);
      const spared = await escapeFrom(box, "nt-a-1", ["setsid"], socket);
      expect(await box.json("kill", "nt-a-1", "--host", "far", "--yes")).toMatchObject({
        ok: true,
        ended: [{ name: "nt-a-1", socket }],
        survivors: [],
      });
      expect(await far.sessionNames(socket)).toEqual(["nt-a-12"]);
      expect(await box.sessionNames(socket)).toEqual(["nt-a-1"]);
      expect([...escaped, ...spared].filter(isRunning)).toEqual(spared);
      expect((await box.json("kill", "nt-a-1", "--host", "far", "--yes")).reason).toContain(
        "no such session",
      );
      expect(await far.sessionNames(socket)).toEqual(["nt-a-12"]);
    });
  }

  test("lands on a node never shown, on one of a closed project, and on a deleted project's", async ({
    box,
  }) => {
    const remote = await startSshd(box);
    const names: string[] = [];
    for (let count = 0; count < 3; count++) names.push((await box.json("new", "--host", "far")).name);
    const window = await supervise(box);
    const [first, second, third] = window.seen.workspace.nodes;
    const left = async () => (await remote.far.sessionNames(REMOTE)).sort();

    await window.call("session.end", { session: first.session });
    expect(await left()).toEqual(names.slice(1).sort());
    await window.call("project.update", { projectId: second.projectId, open: false });
    await window.call("session.end", { session: second.session });
    expect(await left()).toEqual(names.slice(2));
    await window.call("project.delete", { projectId: third.projectId, confirmed: [third.session] });
    expect(await left()).toEqual([]);
    expect(window.seen.workspace).toMatchObject({ projects: [], nodes: [] });
  });

  test("tells two ports of one host apart, and takes two names of one machine as one", async ({ box }) => {
    const [one, two] = [await startSshd(box, { alias: "one" }), await startSshd(box, { alias: "two" })];
    addHost(box, "also-one", one.wire.port, one.key);
    for (const { far } of [one, two]) await far.orphan("nt-a", undefined, REMOTE);
    await box.json("kill", "nt-a", "--host", "two", "--yes");
    expect([await one.far.sessionNames(REMOTE), await two.far.sessionNames(REMOTE)]).toEqual([["nt-a"], []]);
    const { name } = await box.json("new", "--host", "one");
    const { sessions } = await box.json("ls", "--host", " also-one ");
    expect(sessions.find((session) => session.name === name).claim).toBe("node");
  });

  test("ends a stray server there, whose port was named and is then free", async ({ box }) => {
    const { far } = await startSshd(box);
    const port = await freePort();
    const { name } = await box.json("new", "--host", "far");
    await far.orphan("nt-other", undefined, REMOTE);
    await far.type(
      name,
      `setsid -f perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:${port}"); open F, ">pid"; print F $$; close F; sleep 600'`,
      REMOTE,
    );
    const pid = await far.pidFrom("pid");
    await far.tmux(REMOTE, "kill-session", "-t", `=${name}`);
    await expect
      .poll(async () => (await box.json("ls", "--host", "far")).strays)
      .toMatchObject([{ pid, session: name, ports: [port] }]);
    expect((await box.json("kill", "--strays", "--yes")).endedProcesses).toEqual([]);
    expect((await box.json("kill", "--strays", "--host", "far", "--yes")).endedProcesses).toMatchObject([
      { pid },
    ]);
    expect(isRunning(pid)).toBe(false);
  });

  test("checks the whole identity there before it signals", async ({ box }) => {
    const { far, machine: id } = await startSshd(box);
    const window = await superviseHere(box);
    await window.call("machine.find", { destination: "far" });
    const { machine } = window.core.machines.get(id);
    const { pid } = far.spawn("sleep", ["600"]);
    const [real] = await machine.identify([pid]);
    const others = [
      { ...real, start: real.start + 1 },
      { ...real, boot: "$(exit) ' x" },
    ];
    expect(await machine.signal([...others, real], [0])).toEqual(["gone", "gone", "sent"]);
    expect(await machine.signal(others, ["SIGKILL"])).toEqual(["gone", "gone"]);
    expect(isRunning(pid)).toBe(true);
    expect(await machine.signal([real], ["SIGKILL"])).toEqual(["sent"]);
    await until(() => !isRunning(pid));
  });

  test("of an unreachable machine ends nothing and keeps the node, which can be ended later", async ({
    box,
  }) => {
    const remote = await startSshd(box);
    const { name } = await box.json("new", "--host", "far");
    remote.wire.down();
    expect((await box.json("kill", name, "--host", "far", "--yes")).reason).toContain("Nothing was ended");
    const window = await supervise(box);
    const [node] = window.seen.workspace.nodes;
    expect((await window.client.call("session.end", { session: node.session })).reason).toContain(
      "Nothing was ended",
    );
    expect(window.node(node.id).state).toBe("unreachable");
    expect(await remote.far.sessionNames(REMOTE)).toEqual([name]);

    remote.wire.up();
    expect((await window.call("session.end", { session: node.session })).ended).toHaveLength(1);
    expect(await remote.far.sessionNames(REMOTE)).toEqual([]);
  });

  test("that a dropped link cuts short is one line in the log", async ({ box }) => {
    const remote = await startSshd(box);
    const script = `${onPath("tmux")} "$@" || exit; case "$*" in *kill-session*) echo $$ >~/killed; exec sleep 60;; esac`;
    remote.far.program("tmux", script);
    const window = await supervise(box);
    const { id, session } = await newRemoteNode(window, remote, { title: "api" });
    const ending = window.client.call("session.end", { session });
    await remote.far.pidFrom("killed");
    remote.wire.down();
    expect((await ending).reason).toContain("could not be confirmed");

    remote.wire.up();
    await window.call("machine.connect", { machine: remote.machine });
    await until(() => !window.node(id));
    expect((await window.call("profile.log", { limit: 9 })).events).toMatchObject([
      { action: "end", title: "api" },
    ]);
  });

  test("asked for before an outage does not take a session that has the name since", async ({ box }) => {
    const remote = await startSshd(box);
    const window = await supervise(box);
    const { session } = await newRemoteNode(window, remote);
    await remote.far.orphan("nt-keeps-the-server", undefined, REMOTE);
    await remote.far.tmux(REMOTE, "kill-session", "-t", `=${session.name}`);
    await remote.far.orphan(session.name, undefined, REMOTE);
    remote.wire.cut();
    await until(() => remote.logins() === 2);
    expect((await window.call("session.end", { session })).ended).toEqual([]);
    expect(await remote.far.sessionNames(REMOTE)).toContain(session.name);
  });

  test("never follows an alias that has been pointed at another machine", async ({ box }) => {
    const [one, two] = [await startSshd(box, { alias: "one" }), await startSshd(box, { alias: "two" })];
    await box.json("new", "--host", "one");
    box.write("ssh_config", "");
    addHost(box, "one", two.wire.port, two.key);
    const window = await supervise(box);
    const [node] = window.seen.workspace.nodes;
    expect((await window.client.call("session.end", { session: node.session })).reason).toContain(
      `now leads to ${two.machine}`,
    );
    expect(two.logins()).toBe(0);

    await window.call("machine.forget", { machine: one.machine });
    expect(window.seen.workspace).toMatchObject({ projects: [], nodes: [] });
    expect(await one.far.sessionNames(REMOTE)).toEqual([node.session.name]);
  });

  test("tells apart two aliases that only their proxy tells apart", async ({ box }) => {
    const remotes = { one: await startSshd(box, { alias: "a" }), two: await startSshd(box, { alias: "b" }) };
    box.write(
      "proxy.cjs",
      `const socket = require("net").connect({ one: ${remotes.one.port}, two: ${remotes.two.port} }[process.argv[2]], "127.0.0.1");
      process.stdin.pipe(socket).pipe(process.stdout);`,
    );
    for (const [alias, { far, key, trust }] of Object.entries(remotes)) {
      trust(remotes.one.wire.port);
      addHost(box, alias, remotes.one.wire.port, key, `ProxyCommand node ${box.root}/proxy.cjs %n`);
      await far.orphan("nt-a");
    }
    await supervise(box);
    expect((await box.json("ls", "--host", "one")).sessions).toHaveLength(1);
    expect((await box.json("kill", "nt-a", "--host", "two", "--yes")).ok).toBe(true);
    expect([await remotes.one.far.sessionNames(), await remotes.two.far.sessionNames()]).toEqual([
      ["nt-a"],
      [],
    ]);
  });

  test("with an empty host, or one that looks like an option, is refused", async ({ box }) => {
    await box.orphan("nt-a");
    for (const host of ["", "-oProxyCommand=true", "a b"])
      expect(await box.json("kill", "nt-a", `--host=${host}`, "--yes")).toMatchObject({
        ok: false,
        reason: expect.stringContaining("destination"),
      });
    expect(await box.sessionNames()).toEqual(["nt-a"]);
  });
});
