import { describe, expect } from "vitest";
import { isRunning, until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { steps } from "./prompting.ts";
import { AGENTS, AgentTerminal } from "./rig.ts";

describe.for(AGENTS)("%s", (agent) => {
  test("has its prompts and replies found, not its tools' output, and is resumed from a match", async ({
    app,
    box,
  }) => {
    const matchesOf = async (text: string) => {
      const { matches, warnings } = await box.json("search", text);
      expect(warnings).toEqual([]);
      return matches;
    };
    // On another tmux server, so that the conversation is never ours. Codex's daemon would hold it for a minute.
    const line = agent === "codex" ? "codex --no-daemon" : agent;
    await box.orphan("own", `cd ${box.home}/project && exec bash -lc '${line}'`, "elsewhere");
    const terminal = new AgentTerminal(box, agent, "own", "elsewhere");
    await terminal.say("MOCK_PLAIN Un café pour le héron 购物车");
    await terminal.shows(/mock-plain-done/);
    const match = { agent, name: null, folder: `${box.home}/project`, project: "project" };
    await expect.poll(() => matchesOf("mock-plain-done")).toMatchObject([{ ...match, role: "reply" }]);
    const [{ conversation: id, excerpt }] = await matchesOf("cafe heron 购物");
    expect(excerpt).toBe("MOCK_PLAIN Un café pour le héron 购物车");
    const pid = Number(await box.format("own", "#{pane_pid}", "elsewhere"));
    process.kill(-pid, "SIGTERM");
    await until(() => !isRunning(pid), 30_000);

    const resume = () => app.call("conversation.resume", { agent, id }).catch(() => null);
    const resumed = app.terminalOf(agent, (await until(resume, 30_000)).nodeId);
    await resumed.resumed();
    // The model repeats only the last result.
    box.write("home/project/notes", "xylophone\n");
    let turn = await box.json(
      "send",
      resumed.name,
      steps({ command: "cat notes" }, { command: "echo ok" }),
      "--wait",
    );
    while (turn.outcome === "needs-you") {
      expect(await box.json("answer", resumed.name, "allow")).toMatchObject({ ok: true });
      [turn] = (await box.json("wait", resumed.name)).sessions;
    }
    await expect
      .poll(() => matchesOf("mock-tool-done"))
      .toMatchObject([{ conversation: id, name: resumed.name, live: true }]);
    const stores = [".claude", ".codex", ".gemini", ".copilot", ".qwen", ".pi", ".local/share/opencode"];
    expect((await box.run("grep", ["-rlsF", "xylophone", ...stores])).stdout).not.toBe("");
    // Every agent tells its model the folder, in words that nobody typed.
    for (const text of ["xylophone", "notes", box.home]) expect(await matchesOf(text), text).toEqual([]);
  });
});
