import { readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { isRunning, signal, until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { pidOf, processesIn } from "./processes.ts";
import { AGENTS } from "./rig.ts";

const GRACE_MS = 3000;

/** A busy supervisor keeps shells of its own open for a moment. */
function isSupervisorsShell({ pid, command }): boolean {
  const read = (of: number | string, file: string) => readFileSync(`/proc/${of}/${file}`, "utf8");
  try {
    const parent = /^PPid:\s+(\d+)/m.exec(read(pid, "status"))[1];
    return command === "/bin/sh -s" && read(parent, "cmdline").includes("/moorage.js\0");
  } catch {
    return !isRunning(pid);
  }
}

/** All that is neither Moorage, tmux nor the mock model. */
const membersLeft = (box) =>
  processesIn(box).filter(
    (each) => !/^tmux|\/moorage\.js |\/mock-model\.js$/.test(each.command) && !isSupervisorsShell(each),
  );

describe.for(AGENTS)("%s", (agent) => {
  test("two conversations in one folder are listed, and each wakes as itself", async ({ app, box }) => {
    const { call, projectId, status } = app;
    const older = await app.launch(agent);
    // Two that both find no database yet would both create it.
    await older.ready();
    const newer = await app.launch(agent);
    await older.prompt("MOCK_PLAIN", /mock-plain-done/);
    await newer.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.turnBecomes(newer, "idle");
    expect(await newer.earlierTurns()).toBe(1);
    const ids = [await app.conversationOf(older), await app.conversationOf(newer)];

    const listed = async () => {
      const { conversations, warnings } = await call("conversation.list", { projectId, refresh: true });
      expect(warnings).toEqual([]);
      return conversations.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    };
    const title = expect.stringMatching(/MOCK_PLAIN|Mock title/);
    expect(await listed()).toMatchObject([
      { agent, id: ids[0], title, live: true, nodeId: status(older).nodeId },
      { agent, id: ids[1], title, live: true, nodeId: status(newer).nodeId },
    ]);
    const { nodeId, agent: presence } = status(older);
    expect(await call("conversation.resume", { agent, id: ids[0], projectId })).toMatchObject({ nodeId });
    expect([(await box.sessionNames()).length, status(older).agent.pid]).toEqual([2, presence.pid]);

    for (const terminal of [older, newer]) expect(await app.sleep(terminal)).toMatchObject({ survivors: [] });
    expect(membersLeft(box)).toEqual([]);
    expect(await listed()).toMatchObject([{ live: false }, { live: false }]);

    expect(await call("node.wakeAll", { nodeIds: [nodeId, status(newer).nodeId] })).toMatchObject({
      woken: 2,
    });
    await Promise.all([older.resumed(), newer.resumed()]);
    expect([await app.conversationOf(older), await app.conversationOf(newer)]).toEqual(ids);
    expect([await older.earlierTurns(), await newer.earlierTurns()]).toEqual([1, 2]);

    // A resumed agent must be as resumable as a new one, also once its node is gone.
    expect([await app.conversationOf(older), await app.conversationOf(newer)]).toEqual(ids);
    await app.sleep(older);
    await call("session.end", { session: status(older).ref });
    const again = await call("conversation.resume", { agent, id: ids[0], projectId });
    await until(() => app.node(again.nodeId));
    const third = app.terminalOf(agent, again.nodeId);
    await third.resumed();
    expect(await third.earlierTurns()).toBe(2);
  });

  test("is spared for a background job and a nohup one, but not for an MCP server", async ({ app, box }) => {
    const terminal = await app.launch(agent);
    const set = (name: string, value: unknown) => app.call("profile.setSetting", { name, value });
    const pass = async () => (await app.call("reaper.run", { machine: "local" })).verdicts[0];
    await set("reaper.enabled", false);
    await set("reaper.graceHours", GRACE_MS / 3600_000);
    await set("reaper.minAvailableMb", 1e9);

    for (const kind of ["background", "nohup"] as const) {
      await terminal.startJob(kind);
      const job = await pidOf(box, kind === "nohup" ? /^sleep 601$/ : /^sleep 600$/);
      const server = await pidOf(box, /mcp-server\.js$/);
      // Copilot CLI itself says that it is working while its job runs.
      const isAtWork = agent === "copilot" && kind === "background";
      if (!isAtWork) await app.conversationOf(terminal);
      await set("reaper.enabled", true);
      await expect
        .poll(async () => {
          const { reason } = await pass();
          return { reason, pastGrace: Date.now() - app.status(terminal).lastActiveAt > GRACE_MS + 1000 };
        })
        .toEqual({
          reason: expect.stringContaining(isAtWork ? "is working" : "background job"),
          pastGrace: isAtWork ? expect.anything() : true,
        });
      expect(isRunning(job)).toBe(true);

      const jobEndedAt = Date.now();
      signal(job, "SIGTERM");
      await expect.poll(async () => (await pass())?.reason ?? "slept").toBe("slept");
      const { events } = await app.call("profile.log", { limit: 1 });
      expect(events).toMatchObject([{ action: "sleep", by: "the reaper" }]);
      expect(events[0].at - jobEndedAt).toBeGreaterThanOrEqual(GRACE_MS);
      expect([isRunning(server), membersLeft(box)]).toEqual([false, []]);

      await set("reaper.enabled", false);
      if (kind === "background") await app.wake(terminal, { force: true });
    }
  });
});

if (AGENTS.includes("opencode")) {
  test("listing opencode's conversations edits no config, and takes a long list", async ({ app, box }) => {
    const path = "home/.config/opencode/opencode.json";
    const original = readFileSync(`${box.root}/${path}`);
    const config = box.write(path, "{}");
    const folder = `${box.home}/project/it's`;
    for (const query of [
      "INSERT INTO project (id, worktree, sandboxes, time_created, time_updated) VALUES ('p', '/', '[]', 1, 1)",
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2000)
       INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created, time_updated)
       SELECT 'ses_' || i, 'p', iif(i = 1, 'ses_2', NULL), '', '${folder.replace("'", "''")}', 'Title', '', i, i FROM n`,
    ])
      expect(await box.run("bash", ["-lc", 'opencode db "$0"', query])).toMatchObject({ status: 0 });

    const { conversations, total } = await app.call("conversation.list", { projectId: app.projectId });
    expect([total, conversations[0].id]).toEqual([1999, "ses_2000"]);
    expect(readFileSync(config, "utf8")).toBe("{}");
    box.write(path, original);
  });
}

if (AGENTS.includes("codex")) {
  test("codex is spared while its shell reads a slow profile, and sleeps after that", async ({
    app,
    box,
  }) => {
    const gate = `${box.root}/profile-may-end`;
    box.write(
      "home/.shell-additions",
      `[ "$(cat /proc/$PPID/comm)" != codex ] || until [ -e ${gate} ]; do sleep 0.1; done`,
    );
    const terminal = await app.typeByHand("codex");
    const shell = await pidOf(box, /# Snapshot file/);
    await expect.poll(() => app.sleep(terminal).catch(String)).toContain("background job: bash");
    expect(isRunning(shell)).toBe(true);
    box.write("profile-may-end", "");
    await app.sleepWhenIdle(terminal);
    expect(membersLeft(box)).toEqual([]);
  });
}
