import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import * as kinds from "../../src/core/agents/kinds/index.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { Transcripts } from "../../src/core/sessions/transcripts.ts";
import { sumTokens, type Tokens } from "../../src/protocol/tokens.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { test } from "./fixture.ts";
import { steps } from "./prompting.ts";
import { AGENTS, type AgentName, type AgentTerminal } from "./rig.ts";

const FIRST_PROMPT = '# MOCK_PLAIN is <b>the first</b> "prompt", é';
const SUBTASK = { description: "Help", prompt: "MOCK_PLAIN for a subagent" };

type Habits = {
  /** What it calls a conversation that nobody has named. */
  title: unknown;
  rename?: string;
  subagents: object[];
  compact: string;
  /** Claude Code and Gemini CLI write down no usage for the requests of a compaction. */
  recordsCompaction: boolean;
  /** A shell's line that opens a copy, or opens it and needs `forkCommand`. */
  fork(id: string): string;
  forkCommand?: string;
};

const HABITS: Record<AgentName, Habits> = {
  claude: {
    title: "Mock title",
    rename: "/rename",
    subagents: [
      { tool: "Agent", input: SUBTASK },
      { tool: "Agent", input: { ...SUBTASK, subagent_type: "fork" } },
    ],
    compact: "/compact",
    recordsCompaction: false,
    fork: (id) => `claude --resume ${id} --fork-session`,
  },
  codex: {
    title: expect.stringMatching(/^MOCK_PLAIN is/),
    rename: "/rename",
    subagents: [
      {
        tool: "spawn_agent",
        namespace: "multi_agent_v1",
        input: { message: SUBTASK.prompt, fork_context: true },
      },
    ],
    compact: "/compact",
    recordsCompaction: true,
    fork: (id) => `codex fork ${id}`,
  },
  gemini: {
    title: null,
    subagents: [{ tool: "invoke_agent", input: { agent_name: "generalist", prompt: SUBTASK.prompt } }],
    compact: "/compress",
    recordsCompaction: false,
    fork: (id) => `gemini --session-file ~/.gemini/tmp/*/chats/session-*-${id.slice(0, 8)}.jsonl`,
  },
  opencode: {
    title: "Mock title",
    subagents: [{ tool: "task", input: { ...SUBTASK, subagent_type: "general" } }],
    compact: "/compact",
    recordsCompaction: true,
    fork: (id) => `opencode -s ${id} --fork`,
  },
  copilot: {
    title: FIRST_PROMPT,
    rename: "/rename",
    subagents: [
      { tool: "task", input: { ...SUBTASK, name: "help", agent_type: "general-purpose", mode: "sync" } },
    ],
    compact: "/compact",
    recordsCompaction: true,
    fork: (id) => `copilot --resume=${id}`,
    forkCommand: "/fork",
  },
  qwen: {
    title: null,
    rename: "/rename",
    subagents: [
      { tool: "agent", input: { ...SUBTASK, subagent_type: "general-purpose", run_in_background: false } },
    ],
    compact: "/compress",
    recordsCompaction: true,
    fork: (id) => `qwen --resume ${id} --fork-session`,
  },
  pi: {
    title: null,
    rename: "/name",
    subagents: [],
    compact: "/compact",
    recordsCompaction: true,
    fork: (id) => `pi --fork ${id}`,
  },
};

const modelLog = (box: Sandbox, word: string): string[] =>
  readFileSync(join(box.root, "model.log"), "utf8")
    .split("\n")
    .flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));

const requestsIn = (box: Sandbox): (Tokens & { hasTools: boolean })[] =>
  modelLog(box, "used").map((line) => JSON.parse(line));

/** Outside a compaction, a request without tools is for a title, and no agent that makes one records it. */
const turnsAmong = (requests: ReturnType<typeof requestsIn>) => requests.filter(({ hasTools }) => hasTools);

/** Gives what Moorage knows of a conversation, each time reading on from the time before. */
function follow(box: Sandbox, agent: AgentName, conversation: string) {
  const transcripts = new Transcripts(new LocalMachine(box.env), () => Object.values(kinds).flat());
  const place = { folder: join(box.home, "project"), home: box.home, variables: {} };
  let stored = "null";
  return async () => {
    stored = JSON.stringify(await transcripts.summarise({ agent, place, conversation }, JSON.parse(stored)));
    return JSON.parse(stored);
  };
}

async function haveTurn({ box, name }: AgentTerminal, prompt: string) {
  expect(await box.json("send", name, prompt, "--wait")).toMatchObject({ outcome: "finished" });
}

describe.for(AGENTS)("%s", (agent) => {
  const habits = HABITS[agent];

  test("counts what the model reported, through subagents, a sleep, a compaction and a fork", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch(agent);
    await haveTurn(terminal, FIRST_PROMPT);
    const id = await app.conversationOf(terminal);
    const known = follow(box, agent, id);
    const allTurns = () => sumTokens(turnsAmong(requestsIn(box)));
    expect(await known()).toMatchObject({ firstPrompt: FIRST_PROMPT, tokens: allTurns() });
    await expect.poll(known).toMatchObject({ title: habits.title });

    for (const [earlier, call] of habits.subagents.entries()) {
      const { outcome } = await box.json("send", terminal.name, steps(call), "--wait");
      if (outcome === "needs-you") await terminal.press("Enter");
      await until(
        () => modelLog(box, "heard").filter((text) => text.includes(SUBTASK.prompt)).length > earlier,
      );
      await app.conversationOf(terminal);
    }
    if (habits.rename) {
      await terminal.say(`${habits.rename} It's mine: é`);
      await expect.poll(known).toMatchObject({ title: "It's mine: é" });
    }

    await app.sleepWhenIdle(terminal);
    const status = async () => (await box.json("status")).sessions.find(({ name }) => name === terminal.name);
    expect(await status()).toMatchObject({ asleep: true, tokens: allTurns() });
    await app.wake(terminal);
    await haveTurn(terminal, "MOCK_PLAIN after a sleep");
    await app.conversationOf(terminal);
    await expect.poll(() => app.status(terminal).tokens).toEqual(allTurns());
    expect((await box.json("status")).projects).toMatchObject([{ tokens: allTurns() }]);

    const before = requestsIn(box);
    await terminal.say(habits.compact);
    await until(() => requestsIn(box).length > before.length);
    await haveTurn(terminal, "MOCK_PLAIN after a compaction");
    await app.conversationOf(terminal);
    const since = requestsIn(box).slice(before.length);
    const whole = {
      firstPrompt: FIRST_PROMPT,
      tokens: sumTokens([...turnsAmong(before), ...(habits.recordsCompaction ? since : since.slice(-1))]),
      ...(habits.rename && { title: "It's mine: é" }),
    };
    expect(await known()).toMatchObject(whole);
    expect(await follow(box, agent, id)()).toMatchObject(whole);

    await app.sleepWhenIdle(terminal);
    const inherited = requestsIn(box).length;
    const fork = await app.typeByHand(agent, habits.fork(id));
    await fork.resumed();
    if (habits.forkCommand) await fork.say(habits.forkCommand).then(() => fork.shows(/Forked/));
    await haveTurn(fork, "MOCK_PLAIN in a fork");
    const forkId = await app.conversationOf(fork);
    expect(forkId).not.toBe(id);
    expect((await follow(box, agent, forkId)()).tokens).toEqual(
      sumTokens(turnsAmong(requestsIn(box).slice(inherited))),
    );
    expect(await known()).toMatchObject(whole);
  });
});

if (AGENTS.includes("opencode")) {
  test("opencode tells of more messages than its screen holds, even if it has not before", async ({
    app,
    box,
  }) => {
    const terminal = await app.launch("opencode");
    await haveTurn(terminal, FIRST_PROMPT);
    const id = await app.conversationOf(terminal);
    const calls = Array.from({ length: 110 }, (_, n) => ({ tool: "read", input: { filePath: `${n}` } }));
    await haveTurn(terminal, steps(...calls));
    await app.sleepWhenIdle(terminal);
    rmSync(join(box.home, `.local/share/opencode/moorage/${id}.summary.json`));
    await app.wake(terminal);
    const turns = turnsAmong(requestsIn(box));
    expect(turns.length).toBeGreaterThan(calls.length);
    await expect
      .poll(follow(box, "opencode", id))
      .toMatchObject({ firstPrompt: FIRST_PROMPT, tokens: sumTokens(turns) });
  });
}
