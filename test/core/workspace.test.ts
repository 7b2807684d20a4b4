import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect, supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { signal } from "../support/sandbox.ts";

describeWith(["tmux"], "projects and nodes", () => {
  test("a new profile is welcomed with one terminal, once", async ({ box }) => {
    const { call, seen } = await supervise(box);
    await Promise.all([call("project.welcome"), call("project.welcome")]);
    expect(seen.workspace).toMatchObject({
      projects: [{ name: "Home", folder: box.home }],
      nodes: [{ state: "live" }],
    });

    const [{ projectId, session }] = seen.workspace.nodes;
    await call("project.delete", { projectId, confirmed: [session] });
    await call("project.welcome");
    expect(seen.workspace).toMatchObject({ projects: [], nodes: [] });
    expect(await box.sessionNames()).toEqual([]);
  });

  test("everything is back after kill -9, and a closed project's session is no orphan", async ({ box }) => {
    const first = await supervise(box);
    const { id, projectId } = await first.newNode();
    await first.call("node.rename", { nodeId: id, title: " Renamed " });
    await first.call("node.move", {
      moves: [{ nodeId: id, frame: { x: -5, y: 7.5, width: 400, height: 300 } }],
    });
    await first.call("project.update", {
      projectId,
      name: "Old",
      open: false,
      viewport: { x: 1, y: 2, zoom: 0.5 },
      active: true,
    });
    first.child.kill("SIGKILL");
    await once(first.child, "exit");

    const second = await supervise(box);
    await expect.poll(() => second.seen.workspace).toEqual(first.seen.workspace);
    expect((await second.sweep()).sessions).toMatchObject([
      { claim: "node", title: "Renamed", project: "Old", busy: false },
    ]);
  });

  test("a shell that exits is told from a killed session, and both start again", async ({ box }) => {
    const { newNode, node, call } = await supervise(box);
    const [exits, killed] = [await newNode(), await newNode()];
    await box.type(exits.session.name, "seq 100; exit 3");
    await box.tmux("node-terminal", "kill-session", "-t", `=${killed.session.name}`);
    await expect
      .poll(() => node(exits.id))
      .toMatchObject({ state: "exited", note: "The shell exited with status 3." });
    await expect.poll(() => node(killed.id).state).toBe("asleep");

    for (const { id, session } of [exits, killed]) {
      await Promise.all([call("node.wake", { nodeId: id }), call("node.wake", { nodeId: id })]);
      expect(node(id).state).toBe("live");
      expect(node(id).session.run).not.toBe(session.run);
      await expect(call("session.end", { session })).rejects.toThrow("has already ended");
    }
    expect(await box.sessionNames()).toHaveLength(2);
    expect(await box.screen(exits.session.name)).toContain("\n50\n");
  });

  test("an exit status is known even if tmux missed the exit when it happened", async ({ box }) => {
    const { newNode, node } = await supervise(box);
    // On a busy machine it misses about one in four.
    const made = [];
    for (let count = 0; count < 12; count++) made.push(await newNode());
    for (let count = 0; count < 3; count++) box.spawn("sh", ["-c", "while :; do :; done"]);
    for (const { id, session } of made) {
      await box.type(session.name, "exit 3");
      await expect.poll(() => node(id).note).toBe("The shell exited with status 3.");
    }
  });

  test("a node never claims a namesake, and closing it leaves that alone", async ({ box }) => {
    const { newNode, call, sweep, seen } = await supervise(box);
    const { id, session } = await newNode();
    await box.orphan("keeps-the-server");
    await box.tmux("node-terminal", "kill-session", "-t", `=${session.name}`);
    await box.orphan(session.name);
    expect((await sweep()).sessions).toMatchObject([{ claim: "orphan" }]);
    await expect(call("node.wake", { nodeId: id })).rejects.toThrow("Another session is now named");
    expect(await call("session.end", { session })).toMatchObject({ ended: [] });
    expect(seen.workspace.nodes).toEqual([]);
    expect(await box.sessionNames()).toContain(session.name);
  });

  test("an adopted orphan keeps its name and socket, and is ours from then on", async ({ box }) => {
    const { call, sweep, node, view, seen } = await supervise(box);
    await box.orphan("nt-found", undefined, "nodeterm-rmt");
    const [{ ref }] = (await sweep()).sessions;
    const { nodeId } = await call("session.adopt", { session: ref });
    expect(node(nodeId)).toMatchObject({
      state: "live",
      session: { name: "nt-found", socket: "nodeterm-rmt" },
    });
    expect(seen.workspace.projects).toMatchObject([{ folder: box.home }]);
    await expect(call("session.adopt", { session: node(nodeId).session })).rejects.toThrow("not an orphan");

    (await view(nodeId)).write("echo $((6 * 7))\r");
    await expect.poll(() => box.screen("nt-found", "nodeterm-rmt")).toContain("42");
    await box.orphan("nt-found");
    await call("session.end", { session: node(nodeId).session });
    expect([await box.sessionNames(), await box.sessionNames("nodeterm-rmt")]).toEqual([["nt-found"], []]);
  });

  test("deleting a project takes no terminal that the user was not asked about", async ({ box }) => {
    const { newNode, call } = await supervise(box);
    const [{ projectId, session }] = [await newNode(), await newNode()];
    await expect(call("project.delete", { projectId, confirmed: [session] })).rejects.toThrow(
      "Nothing was ended",
    );
    expect(await box.sessionNames()).toHaveLength(2);
  });

  test("with tmux hung, a node is unreachable and nothing is ended", async ({ box }) => {
    const { newNode, call, node } = await supervise(box);
    const { id, projectId, session } = await newNode();
    const server = Number(await box.format(session.name, "#{pid}"));
    signal(server, "SIGSTOP");
    await expect(call("project.delete", { projectId, confirmed: [session] })).rejects.toThrow(
      /was kept.*Nothing was ended/,
    );
    expect(node(id)).toMatchObject({ state: "unreachable", note: "tmux did not answer within 5 s." });
    signal(server, "SIGCONT");
    await call("node.wake", { nodeId: id });
    expect(node(id)).toMatchObject({ state: "live", session });
  });

  test("folders complete as typed, and one that has gone is named", async ({ box }) => {
    const { call } = await supervise(box);
    for (const name of ["Code", "cooking notes", ".config"]) mkdirSync(join(box.home, name));
    expect((await call("machine.completeFolder", { machine: "local", path: "~/co" })).folders).toEqual([
      "~/Code",
      "~/cooking notes",
    ]);
    const { projectId } = await call("project.create", { machine: "local", folder: " ~/Code/ " });
    rmSync(join(box.home, "Code"), { recursive: true });
    await expect(call("node.create", { place: { projectId } })).rejects.toThrow(
      `${box.home}/Code does not exist`,
    );
  });

  test("a second window sees what the first does", async ({ box }) => {
    const first = await supervise(box);
    const second = await connect(box);
    await first.newNode({ title: "Shared" });
    await expect.poll(() => second.seen.workspace.nodes).toMatchObject([{ title: "Shared", state: "live" }]);
  });
});
