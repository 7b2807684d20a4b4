import { existsSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { untilSealed } from "../support/client.ts";
import { until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { pidOf } from "./processes.ts";
import { AGENTS, type AgentName } from "./rig.ts";

const argsOf = (pid: number) => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);

/** A wide mode to start in, the keys that lead from there to a narrower one, and how that shows. */
const NARROWING: Partial<Record<AgentName, { flags: string; keys: string[]; shown: RegExp }>> = {
  claude: { flags: "--permission-mode acceptEdits", keys: ["BTab"], shown: /plan mode on/ },
  gemini: { flags: "--yolo", keys: ["C-y"], shown: /Shift\+Tab to accept edits/ },
  opencode: { flags: "--agent build", keys: ["Tab"], shown: /Plan · / },
  copilot: { flags: "--mode interactive", keys: ["BTab"], shown: /Plan · Manual/ },
  qwen: { flags: "--yolo", keys: ["BTab"], shown: /plan mode/ },
};

describe.for(AGENTS)("%s", (agent) => {
  const narrowing = NARROWING[agent];
  test.runIf(narrowing)(
    "wakes in the narrower mode that it was switched to, and a key that was taken back is no draft",
    async ({ app }) => {
      const terminal = await app.typeByHand(agent, `${agent} ${narrowing.flags}`);
      await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
      await app.conversationOf(terminal);
      await terminal.press(...narrowing.keys);
      await terminal.shows(narrowing.shown);
      await terminal.press("Z");
      await terminal.shows(/ Z|\u00a0Z/);
      await expect(app.sleep(terminal)).rejects.toThrow("typed into");
      await terminal.press("BSpace");
      await expect.poll(() => terminal.screen()).not.toMatch(/ Z|\u00a0Z/);
      await app.sleep(terminal);
      await app.wake(terminal);
      expect(await terminal.screen()).toMatch(narrowing.shown);
    },
  );

  test("is ready when its wake returns, in a folder that has moved too, and after the death of tmux", async ({
    app,
    box,
  }) => {
    const [before, after] = ["before", "after"].map((name) => join(box.home, "project", name));
    box.write("home/project/before/file", "");
    // A long greeting is on the screen before the agent has drawn anything.
    box.write("home/.shell-additions", "seq 20");
    const terminal = await app.typeByHand(agent, `cd before; ${agent}`);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.conversationOf(terminal);
    await untilSealed(box, terminal.name);
    await box.tmux("node-terminal", "kill-server");
    await expect.poll(() => app.status(terminal).asleep).toBe(true);
    await expect.poll(() => app.wake(terminal).catch(String)).toMatchObject({ warnings: [] });
    expect(await terminal.screen()).toContain("mock-plain-done");

    await app.sleepWhenIdle(terminal);
    renameSync(before, after);
    await expect(app.wake(terminal)).rejects.toThrow("--cwd");
    if (agent === "opencode") {
      await expect(app.wake(terminal, { folder: after })).rejects.toThrow("put a link");
      symlinkSync(after, before);
    }
    await app.wake(terminal, agent === "opencode" ? {} : { folder: after });
    expect(await terminal.earlierTurns()).toBe(1);
    if (agent !== "opencode") expect(await terminal.screen()).not.toContain("project/before");
    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    expect(await terminal.earlierTurns()).toBe(2);
  });

  test.runIf(["codex", "gemini"].includes(agent))(
    "is gone to by Resume while it works, and does not run twice",
    async ({ app, box }) => {
      const terminal = await app.typeByHand(agent);
      await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
      await terminal.prompt("MOCK_SLOW", /tick 1/);
      const { projectId } = app;
      const [{ id }] = (await app.call("conversation.list", { projectId })).conversations;
      expect(await app.call("conversation.resume", { agent, id, projectId })).toMatchObject({
        nodeId: app.status(terminal).nodeId,
      });
      expect(await box.sessionNames()).toHaveLength(1);
    },
  );

  test.runIf(["claude", "gemini"].includes(agent))(
    "wakes after its own clean-up has taken the transcript",
    async ({ app, box }) => {
      const terminal = await app.launch(agent);
      await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
      const id = await app.conversationOf(terminal);
      const [path] = (
        await box.run("sh", ["-c", `grep -l ${id} .claude/projects/*/*.jsonl .gemini/tmp/*/chats/*`])
      ).stdout.split("\n");
      const monthsAgo = new Date(Date.now() - 62 * 24 * 3600_000);
      await box.run("sed", [
        "-i",
        `s/${new Date().toISOString().slice(0, 10)}T/${monthsAgo.toISOString().slice(0, 10)}T/g`,
        path,
      ]);
      await app.sleepWhenIdle(terminal);
      // Claude Code cleans up only some minutes after its start, so for it that is done here.
      if (agent === "claude") await box.run("rm", [path]);
      else await (await app.launch(agent)).ready();
      await until(() => !existsSync(join(box.home, path)));
      await app.wake(terminal);
      expect(await terminal.earlierTurns()).toBe(1);
    },
  );
});

if (AGENTS.includes("claude")) {
  test("claude wakes with the provider and the key that it had, and the login's key goes nowhere", async ({
    app,
    box,
  }) => {
    const pair = 'ANTHROPIC_BASE_URL="$ANTHROPIC_BASE_URL/other" ANTHROPIC_AUTH_TOKEN=other-token';
    box.write("home/.shell-additions", `other() { env -u ANTHROPIC_API_KEY ${pair} claude "$@"; }`);
    const terminal = await app.typeByHand("claude", "other");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    expect(await terminal.earlierTurns()).toBe(1);
    const requests = readFileSync(join(box.root, "model.log"), "utf8").match(/^POST .*/gm);
    expect(requests.filter((line) => !/^POST \/other\/.* Bearer other-token$/.test(line))).toEqual([]);
  });

  test.for([
    ["MOCK_WAKE_UP", "", "a scheduled wake-up"],
    ["MOCK_SUBAGENT", "", "subagent|is working"],
    ["MOCK_WAKE_UP", "export CLAUDE_CODE_PLUGIN_DIRS=", "has not reported"],
  ])(
    "claude, typed by hand, is spared after %s with the profile line %j",
    async ([word, line, reason], { app, box }) => {
      box.write("home/.shell-additions", line);
      const terminal = await app.typeByHand("claude");
      await terminal.prompt(word, /mock-tool-done/);
      await expect.poll(() => app.sleep(terminal).catch(String)).toMatch(new RegExp(reason));
    },
  );

  test("claude --resume, typed and left, sleeps, and a dialog at its wake needs you", async ({
    app,
    box,
  }) => {
    const first = await app.launch("claude");
    await first.prompt("MOCK_PLAIN", /mock-plain-done/);
    const id = await app.conversationOf(first);
    await app.call("session.end", { session: app.status(first).ref });
    const terminal = await app.typeByHand("claude", `claude --resume ${id} --model -rf`);
    await terminal.resumed();
    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    expect(argsOf(app.status(terminal).agent.pid).slice(-2)).toEqual(["--model", "-rf"]);

    await app.sleepWhenIdle(terminal);
    box.write("home/untrusted/file", "");
    await expect(app.wake(terminal, { folder: join(box.home, "untrusted") })).rejects.toThrow("needs you");
    await app.turnBecomes(terminal, "needs-you");
    expect(app.node(app.status(terminal).nodeId).conversation.id).toBe(id);
  });

  test("claude sleeps although chrome-devtools-mcp has a watchdog in a process session of its own", async ({
    app,
    box,
  }) => {
    const server = { command: "chrome-devtools-mcp", env: { CI: "" } };
    const config = box.write("mcp.json", JSON.stringify({ mcpServers: { chrome: server } }));
    const terminal = await app.typeByHand("claude", `claude --mcp-config ${config}`);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    const watchdog = await pidOf(box, /watchdog/);
    expect((await box.run("ps", ["-o", "sid=", "-p", `${watchdog}`])).stdout.trim()).toBe(`${watchdog}`);
    await app.sleepWhenIdle(terminal);
  });
}

if (AGENTS.includes("codex")) {
  test("codex wakes with the permissions that it was narrowed to, and in the chat that /resume went back to", async ({
    app,
  }) => {
    const terminal = await app.typeByHand("codex", "codex --dangerously-bypass-approvals-and-sandbox");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    const first = await app.conversationOf(terminal);
    await terminal.say("/permissions");
    await terminal.shows(/4\. Read Only/);
    await terminal.press("4");
    await terminal.shows(/Permissions? .*Read Only/i);
    await terminal.say("/new");
    await expect.poll(() => terminal.screen()).not.toContain("mock-plain-done");
    await terminal.prompt("MOCK_COUNT", /mock-earlier-turns=0/);
    await expect.poll(() => app.conversationOf(terminal)).not.toBe(first);
    await terminal.say("/resume");
    await terminal.shows(/1 \/ 2/);
    await terminal.press("Down", "Enter");
    await expect.poll(() => app.conversationOf(terminal)).toBe(first);

    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    await terminal.say("/permissions");
    await terminal.shows(/Read Only \(current\)/);
  });
}

if (AGENTS.includes("gemini")) {
  test("gemini that restarts once its folder is trusted goes on to its prompt", async ({ app, box }) => {
    box.write("home/untrusted/file", "");
    const trusted = readFileSync(join(box.home, ".gemini/trustedFolders.json"));
    const { name } = await box.json(
      "new",
      "--cwd",
      join(box.home, "untrusted"),
      "--",
      "gemini",
      "-i",
      "MOCK_PLAIN",
    );
    const terminal = app.terminalOf("gemini", (await until(() => app.status({ name }))).nodeId);
    await terminal.shows(/Do you trust/);
    await app.turnBecomes(terminal, "needs-you");
    await terminal.press("Enter");
    await terminal.shows(/mock-plain-done.*Type your message/s);
    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    expect(argsOf(app.status(terminal).agent.pid)).not.toContain("MOCK_PLAIN");
    box.write("home/.gemini/trustedFolders.json", trusted);
  });
}

describe.for(AGENTS.filter((agent) => agent === "gemini" || agent === "pi"))("%s", (agent) => {
  test("two that are told the same at once each wake in their own conversation", async ({ app }) => {
    const terminals = [await app.typeByHand(agent), await app.typeByHand(agent)];
    await Promise.all(terminals.map((terminal) => terminal.ready()));
    await terminals[0].prompt("MOCK_PLAIN", /mock-plain-done/);
    await Promise.all(terminals.map((terminal) => terminal.say("MOCK_SLOW")));
    await Promise.all(terminals.map((terminal) => terminal.shows(/mock-slow-done/)));
    for (const terminal of terminals) await app.sleepWhenIdle(terminal);
    for (const terminal of terminals) await app.wake(terminal);
    expect([await terminals[0].earlierTurns(), await terminals[1].earlierTurns()]).toEqual([2, 1]);
  });
});
