import { readFileSync, utimesSync } from "node:fs";
import { expect } from "vitest";
import type { Agent } from "../../src/core/agents/agent.ts";
import { claude } from "../../src/core/agents/kinds/claude.ts";
import { codex } from "../../src/core/agents/kinds/codex.ts";
import { gemini } from "../../src/core/agents/kinds/gemini.ts";
import { opencode } from "../../src/core/agents/kinds/opencode.ts";
import { agentCommand } from "../../src/core/agents/launch.ts";
import { RunningAgent } from "../../src/core/agents/running-agent.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { test } from "../support/fixture.ts";
import type { Sandbox } from "../support/sandbox.ts";

const ID = "0a1b2c3d-0000-4000-8000-000000000001";

function inHome(box: Sandbox) {
  const machine = new LocalMachine(box.env);
  box.onDispose(() => machine.dispose());
  return { machine, place: { folder: box.home, home: box.home, variables: {} } };
}

function writeGeminiChat(box: Sandbox, name: string, prompt: string, id: string | null = ID): string {
  box.write("home/.gemini/tmp/home/.project_root", box.home);
  const records = [
    ...(id ? [{ sessionId: id }] : []),
    { type: "user", content: [{ text: "<session_context>" }] },
    { type: "user", content: [{ text: prompt }] },
    { type: "gemini", content: "Done." },
  ];
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return box.write(`home/.gemini/tmp/home/chats/session-${name}.jsonl`, text);
}

test("OpenCode's conversations come from its database, and without one it is not run", async ({ box }) => {
  const { machine, place } = inHome(box);
  const stored = [{ id: "ses_1", title: "Tidy up", folder: box.home, updatedAt: 5 }];
  box.program("opencode", `echo "$1" >>~/calls; echo '${JSON.stringify(stored)}'`);
  expect(await opencode.integration.conversations(machine, place)).toEqual([]);
  box.write("home/.local/share/opencode/opencode.db", "");
  expect(await opencode.integration.conversations(machine, place)).toEqual(stored);
  expect(readFileSync(`${box.home}/calls`, "utf8")).toBe("db\n");
});

test("a launch adds to the user's own variables, and never replaces them", async ({ box }) => {
  const seen = async (agent: Agent, name: string, own?: string) => {
    const start = { launcher: ["printenv", name], flags: [], variables: {}, conversation: null };
    const [program, ...args] = agentCommand(agent, start, "/it's a kit");
    return (await box.run(program, args, { env: own ? { [name]: own } : {} })).stdout.trimEnd();
  };
  expect(await seen(claude, "CLAUDE_CODE_PLUGIN_DIRS")).toBe("/it's a kit/claude");
  expect(await seen(claude, "CLAUDE_CODE_PLUGIN_DIRS", "/my own")).toBe("/my own:/it's a kit/claude");
  expect(await seen(opencode, "OPENCODE_CONFIG_CONTENT")).toBe(
    `{"plugin":["file:///it's%20a%20kit/opencode.js"]}`,
  );
  expect(await seen(opencode, "OPENCODE_CONFIG_CONTENT", '{"permission":"ask"}')).toBe(
    '{"permission":"ask"}',
  );
});

test("a Gemini conversation in several files is listed once, by the latest", async ({ box }) => {
  const { machine, place } = inHome(box);
  utimesSync(writeGeminiChat(box, "a", "Older"), 100, 100);
  utimesSync(writeGeminiChat(box, "b", "Latest"), 300, 300);
  utimesSync(writeGeminiChat(box, "c", "Between"), 200, 200);
  expect(await gemini.integration.conversations(machine, place)).toMatchObject([{ id: ID, title: "Latest" }]);
});

test("a Gemini turn that went into a file with no id makes the conversation unknown", async ({ box }) => {
  const { machine, place } = inHome(box);
  const process = { ...place, args: ["--resume", ID], row: { startedAt: 0 } };
  const find = () => gemini.integration.findConversation(machine, { process }, new Set());
  writeGeminiChat(box, "a", "Hello");
  expect(await find()).toBe(ID);
  writeGeminiChat(box, "b", "Sent too early", null);
  expect(await find()).toBeNull();
});

test("a Gemini turn that went into another node's chat makes the conversation unknown", async ({ box }) => {
  const { machine, place } = inHome(box);
  const other = ID.replace(/1$/, "2");
  const [own, others] = [writeGeminiChat(box, "a", "Mine"), writeGeminiChat(box, "b", "Theirs", other)];
  const found = { agent: gemini, row: { pid: 1, startedAt: 0 }, family: [], args: ["--resume", ID] };
  const running = new RunningAgent(found, place);
  async function afterTurn(second: number, written: string[]) {
    for (const title of ["◇  Ready", "✦  Working…", "◇  Ready"]) running.read({ title }, null, second * 1000);
    for (const chat of written) utimesSync(chat, second + 1, second + 1);
    await running.searchConversation(machine, new Set([ID, other]));
    return running.conversation;
  }
  expect(await afterTurn(100, [own, others])).toBe(ID);
  expect(await afterTurn(200, [])).toBe(ID);
  expect(await afterTurn(300, [others])).toBeNull();
  expect(await afterTurn(400, [own])).toBe(ID);
});

test.for([
  [codex, "task | shop", ["-m", "fast", "exec", "Tidy up"]],
  [gemini, "◇  Ready", ["--resume", ID, "-p", "Tidy up"]],
])("a title that an earlier agent left does not make a headless run idle (%#)", ([agent, title, args]) => {
  const turnWith = (args: string[]) =>
    agent.integration.read({ title, process: { folder: "/shop", args } }).turn;
  expect([turnWith([]), turnWith(args)]).toEqual(["idle", "unknown"]);
});

test.for([
  [null, [], "idle"],
  ['[tui]\nterminal_title = ["project"]', [], "unknown"],
  ['[tui]\r\nterminal_title = [\r\n  "activity",\r\n  "project",\r\n]', [], "idle"],
  ['[tui]\n# terminal_title = ["project"]', [], "idle"],
  [null, ["-c", 'tui.terminal_title=["project"]'], "unknown"],
  ['tui.terminal_title = ["project"]', ["-c", 'tui.terminal_title=["activity","project"]'], "idle"],
])("a plain Codex title, with the config %j and the flags %j, is %s", ([statusFile, args, turn]) => {
  const evidence = { title: "shop", statusFile, process: { folder: "/shop", args } };
  expect(codex.integration.read(evidence).turn).toBe(turn);
});

test("a transcript is looked for again after output, and after a look that failed", async ({ box }) => {
  const { machine, place } = inHome(box);
  const running = new RunningAgent({ agent: gemini, row: { pid: 1 }, family: [], args: [] }, place);
  running.conversation = ID;
  await running.checkTranscript(machine);
  await running.recheckTranscript(machine, 1000);
  writeGeminiChat(box, "a", "Hello");
  await running.recheckTranscript(machine, 1000);
  expect(running.presence.unresumable).toContain("no transcript");
  await running.recheckTranscript(machine, 2000);
  expect(running.presence.unresumable).toBeNull();

  await running.checkTranscript({ run: () => Promise.reject(new Error("The link is down.")) });
  expect(running.presence.unresumable).toContain("The link is down.");
  await running.recheckTranscript(machine, 2000);
  expect(running.presence.unresumable).toBeNull();
});
