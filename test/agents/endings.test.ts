import { describe, expect } from "vitest";
import { isRunning, until } from "../support/sandbox.ts";
import { onTerminal } from "../support/terminal.ts";
import { test } from "./fixture.ts";
import { pidOf } from "./processes.ts";
import { AGENTS } from "./rig.ts";

describe.for(AGENTS)("%s", (agent) => {
  test("keeps a draft that was typed through moorage attach, and sleeps once it is sent", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch(agent);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.conversationOf(terminal);
    async function visit(keys: string, shown: RegExp) {
      const attached = onTerminal(box, ["attach", terminal.name], { cols: 135, rows: 56 });
      await until(() => attached.output.includes("mock-plain-done"));
      attached.pty.write(keys);
      await terminal.shows(shown);
      attached.pty.write("\x1d");
      await attached.exited;
      await app.conversationOf(terminal);
    }
    const slept = async () => (await box.json("free", "1t", "--yes")).ended.length;

    await visit("MOCK_COUNT later", /MOCK_COUNT later/);
    expect(await slept()).toBe(0);
    expect((await box.json("sleep", terminal.name)).reason).toContain("typed into");
    await visit("\r", /mock-earlier-turns=1/);
    await expect.poll(slept).toBe(1);
  });

  test("keeps a draft that a script left with send-keys, and sleeps once it is sent", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch(agent);
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.conversationOf(terminal);
    await terminal.press("-l", "MOCK_COUNT later");
    await terminal.shows(/MOCK_COUNT later/);
    expect((await box.json("sleep", terminal.name)).reason).toContain("typed into");
    await terminal.press("Enter");
    await terminal.shows(/mock-earlier-turns=1/);
    await expect.poll(async () => (await box.json("sleep", terminal.name)).ok).toBe(true);
  });
});

if (AGENTS.includes("claude")) {
  test("ending the terminal of one claude --bg fails no other's job", async ({ app, box }) => {
    const first = await app.typeByHand("claude", "claude --bg MOCK_SLOW");
    await first.shows(/backgrounded/);
    const second = await app.typeByHand("claude", "claude --bg 'MOCK_SLOW of the second'");
    await second.shows(/backgrounded/);
    const daemon = await pidOf(box, /daemon run/);

    const { survivors } = await box.json("kill", first.name, "--yes");
    expect(survivors).toMatchObject([
      { pid: daemon, why: expect.stringContaining("an agent's shared daemon") },
    ]);
    expect((await box.json("kill", "--strays", "--yes")).endedProcesses).toEqual([]);
    const finished = async () =>
      (await box.run("sh", ["-c", "grep -l mock-slow-done ~/.claude/projects/*/*.jsonl"])).stdout.match(
        /\n/g,
      );
    expect(await finished(), "jobs that were over before the kill").toBe(null);
    await expect.poll(finished, { timeout: 90_000 }).toHaveLength(2);
    expect(isRunning(daemon)).toBe(true);
  });

  test("a Claude that is typed by hand has our hook, and its MCP server's build keeps it awake", async ({
    app,
    box,
  }) => {
    // The server starts the build when it is told to, as it would for a tool call.
    box.write(
      "home/.shell-additions",
      `export NODE_OPTIONS=--require=${box.write("build.cjs", BUILD_ON_SIGNAL)}`,
    );
    const terminal = await app.typeByHand("claude");
    await terminal.prompt("MOCK_PLAIN", /mock-plain-done/);
    await app.conversationOf(terminal);
    const { pid } = app.status(terminal).agent;
    await expect.poll(() => box.format(terminal.name, "#{@moorage-mail}")).toMatch(new RegExp(`^${pid}:`));

    process.kill(await pidOf(box, /mcp-server\.js$/), "SIGUSR2");
    const build = await pidOf(box, /^sh -c while :; do :; done$/);
    expect((await box.json("sleep", terminal.name)).reason).toContain(`(pid ${build}) is using CPU`);
    process.kill(build, "SIGKILL");
    await expect.poll(() => box.json("sleep", terminal.name)).toMatchObject({ ok: true });
  });
}

const BUILD_ON_SIGNAL = `process.on("SIGUSR2", () => require("node:child_process").spawn("sh", ["-c", "while :; do :; done"]));`;
