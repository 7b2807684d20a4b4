import { join } from "node:path";
import { expect } from "vitest";
import { connectToSocket } from "../../src/core/supervisor/transports/unix-socket.ts";
import { Client } from "../../src/protocol/client.ts";
import { connect, superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox, until } from "../support/sandbox.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";

const ownerOf = async (box: Sandbox, name: string, ...more: string[]) =>
  (await box.json("status", "--owners", ...more)).sessions.find((each) => each.name === name).owner;

/** A client that says it comes from another process. */
async function clientOf(box: Sandbox, kind: "window" | "daemon", pid: number) {
  const channel = await connectToSocket(join(box.profile, "supervisor.sock"));
  channel.send(JSON.stringify({ type: "via", pid }));
  const client = new Client(channel, kind);
  box.onDispose(() => client.close());
  await client.ready;
  return client;
}

const NOWHERE = { output() {}, closed() {} };

describeWith(["tmux"], "the owner", () => {
  test("is the window that holds it, then one whose open project has it, then a fresh daemon, then nobody", async ({
    box,
  }) => {
    const first = await superviseHere(box);
    const { id, projectId, session } = await first.newNode();
    first.client.announce("leave");
    const owner = () => ownerOf(box, session.name);
    expect(await owner()).toBe(null);

    const daemon = await clientOf(box, "daemon", 11);
    expect(await owner()).toEqual({ kind: "daemon", pid: 11, basis: "daemon", canWrite: true });
    const [looking, holding] = [await clientOf(box, "window", 22), await clientOf(box, "window", 33)];
    await looking.call("window.report", { visible: true, activeProjectId: projectId });
    expect(await owner()).toEqual({ kind: "window", pid: 22, basis: "workspace", canWrite: true });
    const stream = holding.attach(id, { cols: 80, rows: 24 }, NOWHERE);
    await stream.attached;
    expect(await owner()).toMatchObject({ pid: 33, basis: "holds" });

    stream.detach();
    await holding.call("project.update", { projectId, open: false });
    expect(await owner()).toMatchObject({ kind: "daemon" });
    first.clock.time += 7000;
    expect(await owner()).toBe(null);
    daemon.announce("heartbeat");
    expect(await owner()).toMatchObject({ kind: "daemon" });
  });

  test("stays for 8 s after a window drops, and not at all after it is closed on purpose", async ({
    box,
  }) => {
    const first = await superviseHere(box);
    const { id, session } = await first.newNode();
    const holder = async (pid: number) => {
      const window = await clientOf(box, "window", pid);
      await window.attach(id, { cols: 80, rows: 24 }, NOWHERE).attached;
      return window;
    };
    (await holder(22)).close();
    await until(async () => (await box.format(session.name, "#{session_attached}")) === "0");
    first.clock.time += 7900;
    expect(await ownerOf(box, session.name)).toMatchObject({ pid: 22, basis: "holds" });
    expect((await box.json("focus", session.name)).reason).toContain("has just dropped");
    first.clock.time += 200;
    expect(await ownerOf(box, session.name)).toMatchObject({ pid: process.pid, basis: "workspace" });

    const closing = await holder(33);
    closing.announce("leave");
    closing.close();
    expect(await ownerOf(box, session.name)).toMatchObject({ pid: process.pid, basis: "workspace" });
  });

  test("cannot write to a sleeping session or another app's, and send says what to do", async ({ box }) => {
    const { name } = await box.json("new");
    await until(async () => (await box.screen(name)).includes("$"));
    await box.json("sleep", name, "--force");
    const { stdout } = await box.run(process.execPath, [MOORAGE, "new"], {
      env: { MOORAGE_HOME: join(box.root, "other") },
    });
    const theirs = stdout.trim();
    await box.start("daemon");
    for (const [each, words] of [
      [name, `moorage wake ${name}`],
      [theirs, "another app"],
    ]) {
      expect(await ownerOf(box, each)).toMatchObject({ kind: "daemon", canWrite: false });
      expect((await box.json("send", each, "echo typed", "--force")).reason).toContain(words);
    }
    expect(await box.screen(theirs)).not.toContain("typed");
  });

  test("is told to focus if it is a window, and a daemon is called a daemon", async ({ box }) => {
    const { name } = await box.json("new");
    expect((await box.json("focus", name)).reason).toMatch(/No window or daemon owns “.+” \(nt-/);
    await box.start("daemon");
    expect((await box.json("focus", name)).reason).toMatch(/owned by a daemon .* cannot focus/);
    const window = await connect(box);
    const focused = new Promise((resolve) => {
      window.client.onFocus = resolve;
    });
    expect((await box.json("focus", name)).ok).toBe(true);
    expect(await focused).toBe(window.seen.workspace.nodes[0].id);
  });
});

describeWith(["tmux", "sshd"], "the owner of a session over SSH", () => {
  test("is never the daemon, and cannot write behind a dead link", async ({ box }) => {
    const remote = await startSshd(box);
    const { name } = await box.json("new", "--host", "far");
    await box.start("daemon");
    expect(await ownerOf(box, name, "--host", "far")).toBe(null);
    expect((await box.json("focus", name, "--host", "far")).reason).toContain("Open its project in a window");

    const window = await connect(box);
    expect(await ownerOf(box, name, "--host", "far")).toMatchObject({ kind: "window", canWrite: true });
    expect((await box.json("send", name, "echo sent-$((1+2))", "--force", "--host", "far")).ok).toBe(true);
    await until(async () => (await remote.far.screen(name, REMOTE)).includes("sent-3"));
    await window.call("machine.disconnect", { machine: remote.machine });
    const { session } = window.seen.workspace.nodes[0];
    expect((await window.client.call("prompt.force", { session, id: "a", text: "true" })).reason).toContain(
      "was disconnected",
    );
  });
});
