import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { query, supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

const FINISHED = { turn: "idle", unread: { kind: "finished" } };

/** Of the two that are idle. A later turn is told by the end of the last one, which is noted a moment after it. */
const untilEndsAreNoted = (box: Sandbox) =>
  until(() => query(box, "SELECT 1 FROM marks WHERE marks ->> 'lastEndAt' > 0").length === 2);

/** Agents that have each had a turn, which has been read. The first is at work on another. */
async function startAgents(box: Sandbox, kinds: string[]) {
  const remote = await startSshd(box);
  const { far } = remote;
  installStandIns(far);
  const window = await supervise(box);
  const names = await Promise.all(
    kinds.map(async (kind) => {
      const { session } = await newRemoteNode(window, remote, { command: [kind] });
      const status = () => window.status(session.name);
      await ready(far, session.name, 1, REMOTE);
      await tell(far, session.name, ["hello"], REMOTE);
      await until(() => status().turn === "working");
      await tell(far, session.name, ["done"], REMOTE);
      await until(() => status().unread && (kind !== "claude" || status().gist));
      return session.name;
    }),
  );
  await window.call("machine.status", { machine: remote.machine });
  await window.call("window.report", {
    focused: true,
    readable: window.seen.workspace.nodes.map(({ id }) => id),
  });
  await window.call("window.report", { readable: [] });
  await tell(far, names[0], ["more"], REMOTE);
  await until(() => window.status(names[0]).turn === "working");
  return { ...remote, window, names };
}

vi.setConfig({ testTimeout: 180_000 });

describeWith(["tmux", "sshd"], "a far machine while we are away", () => {
  test("has what finished after we quit unread, also a turn that was never seen to begin", async ({
    box,
  }) => {
    const { far, window, names } = await startAgents(box, ["claude", "claude", "claude"]);
    const [seen, unseen, quiet] = names;
    await untilEndsAreNoted(box);
    window.child.kill("SIGTERM");
    await once(window.child, "exit");
    await tell(far, seen, ["done"], REMOTE);
    await tell(far, unseen, ["quickly more"], REMOTE);

    const reopened = await supervise(box);
    await expect.poll(() => reopened.status(seen)).toMatchObject(FINISHED);
    await expect
      .poll(() => reopened.status(unseen))
      .toMatchObject({ ...FINISHED, gist: "The reply to quickly more." });
    const { sessions } = await box.json("status", "--host", "far");
    expect(sessions.find(({ name }) => name === quiet)).toMatchObject({ turn: "idle", unread: null });
  });

  test("stays listed as last seen while its link is down, and what finished is then unread", async ({
    box,
  }) => {
    const { far, wire, machine, window, names } = await startAgents(box, ["codex", "claude", "claude"]);
    const [seen, unseen, sleeper] = names;
    await box.json("sleep", sleeper, "--host", "far");
    await far.orphan("nt-orphan", undefined, REMOTE);
    await untilEndsAreNoted(box);
    await until(() => window.status("nt-orphan"));
    wire.down();
    await until(() => window.link(machine) === "reconnecting");
    await expect
      .poll(() => [seen, sleeper, "nt-orphan"].map(window.status))
      .toMatchObject([
        { unreachable: true, turn: "working", unread: null },
        { unreachable: true, asleep: true },
        { unreachable: true, claim: "orphan", memoryBytes: null },
      ]);
    await tell(far, seen, ["done"], REMOTE);
    await tell(far, unseen, ["quickly more"], REMOTE);
    await far.tmux(REMOTE, "kill-session", "-t", "=nt-orphan");

    wire.up();
    await window.call("machine.connect", { machine });
    for (const name of [seen, unseen])
      await expect.poll(() => window.status(name)).toMatchObject({ ...FINISHED, unreachable: false });
    expect(window.status("nt-orphan")).toBeUndefined();
  });

  test("wakes a shell whose tmux server died in the folder that it had gone to", async ({ box }) => {
    const remote = await startSshd(box);
    const { far } = remote;
    const window = await supervise(box);
    const { id, session } = await newRemoteNode(window, remote);
    const folder = join(far.home, "sub\tfolder é");
    mkdirSync(folder);
    await far.type(session.name, 'echo "was $((6*7))"; cd sub*', REMOTE);
    await until(() => query(box, "SELECT folder FROM nodes")[0].folder === folder);
    await far.tmux(REMOTE, "kill-server");
    await until(() => window.node(id).state === "asleep");

    await window.call("node.wake", { nodeId: id });
    await expect.poll(() => far.format(session.name, "#{pane_current_path}", REMOTE)).toBe(folder);
    expect(await far.screen(session.name, REMOTE)).toContain("was 42");
  });

  test("takes a session on a server that a start has left empty", async ({ box }) => {
    const { far } = await startSshd(box);
    await far.tmux(REMOTE, "start-server", ";", "set-option", "-s", "exit-empty", "off");
    expect(await box.json("ls", "--host", "far")).toMatchObject({ ok: true, sessions: [], warnings: [] });
    const { name } = await box.json("new", "--host", "far");
    expect(await far.sessionNames(REMOTE)).toEqual([name]);
  });

  test("is in status --all-hosts, with a failure of its own if it cannot be reached", async ({ box }) => {
    await startSshd(box);
    const lost = await startSshd(box, { alias: "lost" });
    const here = await box.json("new");
    const there = await box.json("new", "--host", "far");
    await box.json("new", "--host", "lost");
    lost.wire.down();

    const { ok, machines } = await box.json("status", "--all-hosts", "--owners");
    expect([ok, machines.length]).toEqual([true, 3]);
    expect(machines[0]).toMatchObject({ ok: true, sessions: [{ name: here.name, owner: null }] });
    const of = (label: string) => machines.find((each) => each.machine === label);
    expect(of("far")).toMatchObject({
      ok: true,
      sessions: [{ name: there.name, unreachable: false }],
      warnings: [],
    });
    expect(of("lost")).toEqual({ machine: "lost", ok: false, reason: expect.any(String) });

    const { status, stdout } = await box.moorage("status", "--all-hosts");
    expect(status).toBe(0);
    expect(stdout).toMatch(new RegExp(`^far:\\nNAME .*\\n${there.name} `, "m"));
    expect(stdout).toContain("lost: could not be read. ");
    expect((await box.moorage("status", "--all-hosts", "--host", "far")).status).toBe(2);
  });
});
