import { existsSync, readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { isRunning, signal } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { pidOf } from "./processes.ts";
import { AGENTS } from "./rig.ts";

describe.for(AGENTS)("%s", (agent) => {
  test("is followed through a reply, a permission prompt, Esc in both, and kill -9", async ({ app }) => {
    const terminal = await app.launch(agent);
    await terminal.ready();
    await expect
      .poll(() => app.status(terminal))
      .toMatchObject({ agent: { name: agent }, turn: "idle", unread: null });

    await terminal.prompt("MOCK_SLOW", /tick 1/);
    await app.turnBecomes(terminal, "working");
    await terminal.interruptReply();
    await app.turnBecomes(terminal, "idle");
    expect(await terminal.screen()).not.toContain("mock-slow-done");

    // Pi asks for no permission.
    if (agent !== "pi") {
      await terminal.askPermission();
      await app.turnBecomes(terminal, "needs-you");
      expect(app.status(terminal).unread).toMatchObject({ kind: "needs-you" });
      await expect(app.sleep(terminal)).rejects.toThrow("needs you");
      await terminal.press("Escape");
      await app.turnBecomes(terminal, "idle");
    }

    await terminal.prompt("MOCK_SLOW", /tick 1/);
    await app.turnBecomes(terminal, "working");
    signal(app.status(terminal).agent.pid, "SIGKILL");
    await expect.poll(() => app.status(terminal)).toMatchObject({ agent: null, turn: null, asleep: false });
  });

  test("typed by hand, sleeps before its first turn, and wakes in the conversation that it moved on to", async ({
    app,
  }) => {
    const terminal = await app.typeByHand(agent);
    await terminal.ready();
    await app.sleepWhenIdle(terminal);
    await app.wake(terminal);
    expect(await terminal.earlierTurns()).toBe(0);
    const first = await app.conversationOf(terminal);

    await terminal.say(["claude", "gemini", "qwen"].includes(agent) ? "/clear" : "/new");
    await expect.poll(() => terminal.screen()).not.toContain("mock-earlier-turns");
    await expect.poll(() => app.status(terminal).agent.conversation).not.toBe(first);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    const second = await app.conversationOf(terminal);
    expect(second).not.toBe(first);
    await app.sleep(terminal);
    await app.wake(terminal);
    expect([await terminal.earlierTurns(), await app.conversationOf(terminal)]).toEqual([1, second]);
  });
});

test.for(AGENTS.filter((agent) => agent === "gemini" || agent === "pi"))(
  "%s is asked for its conversation before a sleep, unless it rests at the reply to our prompt",
  async (agent, { app, box }) => {
    const terminal = await app.typeByHand(agent);
    const { name } = terminal;
    await terminal.ready();
    async function isAskedBySleep() {
      const drawn = box.write("drawn", "");
      await box.tmux("node-terminal", "pipe-pane", "-t", `=${name}:`, `cat >>${drawn}`);
      await app.sleepWhenIdle(terminal);
      await app.wake(terminal);
      return readFileSync(drawn, "utf8").includes("ID:");
    }
    await box.json("send", name, "MOCK_PLAIN", "--wait");
    const first = await app.conversationOf(terminal);
    const seesKeys = (await box.format(name, "#{@moorage-rings}")) === "1";
    expect([await isAskedBySleep(), await app.conversationOf(terminal)]).toEqual([!seesKeys, first]);

    // Another conversation, which ends in the very same reply.
    await box.json("send", name, "MOCK_PLAIN", "--wait");
    await terminal.say(agent === "gemini" ? "/clear" : "/new");
    await expect.poll(() => terminal.screen()).not.toContain("mock-plain-done");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    expect([await isAskedBySleep(), await terminal.earlierTurns()]).toEqual([true, 1]);
    expect(await app.conversationOf(terminal)).not.toBe(first);
  },
);

if (AGENTS.includes("claude")) {
  test("claude runs our hook beside the user's own plugins", async ({ app, box }) => {
    const hooks = { Stop: [{ hooks: [{ type: "command", command: `: >${box.root}/ran` }] }] };
    box.write("own/.claude-plugin/plugin.json", '{ "name": "own" }');
    box.write("own/hooks/hooks.json", JSON.stringify({ hooks }));
    box.write("home/.shell-additions", `export CLAUDE_CODE_PLUGIN_DIRS=${box.root}/own`);
    const terminal = await app.launch("claude");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.conversationOf(terminal);
    const nothingPending = new RegExp(`^${app.status(terminal).agent.pid}::::\\d+$`);
    await expect.poll(() => box.format(terminal.name, "#{@moorage-mail}")).toMatch(nothingPending);
    await expect.poll(() => existsSync(`${box.root}/ran`)).toBe(true);
  });
}

if (AGENTS.includes("codex")) {
  test("codex on its daemon is not slept, says why, and leaves the daemon when it is ended", async ({
    app,
    box,
  }) => {
    const terminal = await app.typeByHand("codex", "env -u CODEX_EXEC_SERVER_URL codex");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    const daemon = await pidOf(box, /app-server .*--managed-daemon/);
    await expect
      .poll(() => app.status(terminal))
      .toMatchObject({
        turn: "idle",
        agent: { name: "codex", conversation: null, unresumable: expect.stringContaining("daemon") },
      });
    // That status may be from before the turn, whose spinner outlasts its reply.
    await expect.poll(() => app.sleep(terminal).catch(({ message }) => message)).toContain("--no-daemon");

    const { ref, agent } = app.status(terminal);
    await app.call("session.end", { session: ref });
    expect([isRunning(agent.pid), isRunning(daemon)]).toEqual([false, true]);
    expect(await box.json("kill", "--strays", "--yes")).toMatchObject({ ok: true });
    expect(isRunning(daemon)).toBe(true);
  });
}
