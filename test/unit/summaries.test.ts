import { appendFileSync, readFileSync, renameSync, rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect } from "vitest";
import * as kinds from "../../src/core/agents/kinds/index.ts";
import type { Summary } from "../../src/core/agents/transcripts/summary.ts";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { Transcripts } from "../../src/core/sessions/transcripts.ts";
import { sumTokens, type Tokens } from "../../src/protocol/tokens.ts";
import { test } from "../support/fixture.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { anyText, runs } from "./fuzz/fuzz.ts";

const [ID, OTHER, THIRD] = ["1", "2", "3"].map(
  (digit) => `${digit.repeat(8)}-0000-4000-8000-${digit.repeat(12)}`,
);
const time = (minute: number) => new Date(Date.UTC(2026, 0, 1, 0, minute));
/** The counts of different sets of these never add up alike. */
const spent = (n: number): Tokens => ({ input: 3 * 2 ** n, cached: 5 * 2 ** n, output: 7 * 2 ** n });
const spentOn = (...requests: number[]) => sumTokens(requests.map(spent));
const jsonl = (...lines: unknown[]) =>
  lines
    .flat()
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");

const codexUsage = ({ input, cached, output }: Tokens) => ({
  input_tokens: input + cached,
  cached_input_tokens: cached,
  output_tokens: output,
  reasoning_output_tokens: 1,
});
const codexEvent = (n: number, payload: object, type = "event_msg") => ({
  timestamp: time(n),
  type,
  payload,
});
const codexTotal = (n: number, total: Tokens, last = spent(n)) =>
  codexEvent(n, {
    type: "token_count",
    info: { total_token_usage: codexUsage(total), last_token_usage: codexUsage(last) },
  });
const codexRequest = (n: number, thread_id: string, tokens = spent(n)) =>
  codexEvent(n, { thread_id, response_id: `r${n}`, usage: codexUsage(tokens) }, "token_usage_record");
const codexFile = (id: string) => `.codex/sessions/2026/01/01/rollout-2026-${id}.jsonl`;

/** `reply` gives every line that the agent writes for its nth request, with `extra` where a tool's input would be. */
const WRITERS = {
  claude: {
    file: `.claude/projects/it's here/${ID}.jsonl`,
    injected: ["<command-name>/model</command-name>", "<local-command-stdout>Set</local-command-stdout>"].map(
      (content) => ({ type: "user", message: { role: "user", content } }),
    ),
    prompt: (text: string) => ({
      type: "user",
      message: {
        role: "user",
        content: [
          { type: "image", source: {} },
          { type: "text", text },
        ],
      },
    }),
    reply: (n: number, { input, cached, output }: Tokens, extra?: unknown) =>
      [1, output].map((output_tokens) => ({
        message: {
          id: `m${n}`,
          content: [{ type: "tool_use", input: extra }],
          usage: {
            input_tokens: input - 1,
            cache_creation_input_tokens: 1,
            cache_read_input_tokens: cached,
            output_tokens,
          },
        },
        type: "assistant",
        timestamp: time(n),
      })),
  },
  codex: {
    file: codexFile(ID),
    injected: [
      codexEvent(0, { type: "message", role: "user", content: [{ text: "# AGENTS.md" }] }, "response_item"),
    ],
    prompt: (text: string) =>
      codexEvent(0, {
        type: "item_completed",
        item: { type: "UserMessage", content: [{ type: "text", text }] },
      }),
    reply: (n: number, tokens: Tokens, extra?: unknown) => [
      codexEvent(n, { type: "item_completed", item: { arguments: extra } }),
      codexRequest(n, ID, tokens),
      codexTotal(n, tokens),
    ],
  },
  gemini: {
    file: `.gemini/tmp/project/chats/session-1-${ID.slice(0, 8)}.jsonl`,
    injected: [{ sessionId: ID }, { type: "user", content: [{ text: "<session_context>\nThis is" }] }],
    prompt: (text: string) => ({ type: "user", content: [{ text }] }),
    reply: (n: number, { input, cached, output }: Tokens, extra?: unknown) =>
      [undefined, [{ args: extra }]].map((toolCalls) => ({
        id: `m${n}`,
        timestamp: time(n),
        type: "gemini",
        tokens: { input: input + cached, cached, output: output - 1, thoughts: 1 },
        toolCalls,
      })),
  },
  copilot: {
    file: `.copilot/session-state/${ID}/events.jsonl`,
    injected: [{ type: "user.message", data: { content: "For a subagent" }, agentId: "a" }],
    prompt: (content: string) => ({ type: "user.message", data: { content, transformedContent: "<now>" } }),
    reply: (n: number, { input, cached, output }: Tokens, extra?: unknown) => [
      {
        type: "session.usage_record",
        data: {
          usage: {
            inputTokens: input + cached,
            cacheReadTokens: cached,
            cacheWriteTokens: 1,
            outputTokens: output,
          },
        },
        id: `m${n}`,
        timestamp: time(n),
      },
      { type: "tool.execution_start", data: { arguments: extra } },
    ],
  },
  qwen: {
    file: `.qwen/projects/project/chats/${ID}.jsonl`,
    injected: [{ type: "user", subtype: "notification", message: { parts: [{ text: "A job ended" }] } }],
    prompt: (text: string) => ({ type: "user", provenance: "real_user", message: { parts: [{ text }] } }),
    reply: (n: number, { input, cached, output }: Tokens, extra?: unknown) => [
      {
        uuid: `m${n}`,
        timestamp: time(n),
        systemPayload: {
          uiEvent: {
            "event.name": "qwen-code.api_response",
            input_token_count: input + cached,
            cached_content_token_count: cached,
            output_token_count: output - (n % 2),
            thoughts_token_count: 1,
            total_token_count: input + cached + output,
          },
        },
      },
      { type: "assistant", message: { parts: [{ functionCall: { args: extra } }] } },
    ],
  },
  pi: {
    file: `.pi/agent/sessions/project/2026_${ID}.jsonl`,
    injected: [{ type: "message", message: { role: "user", content: [{ text: '<skill name="a">' }] } }],
    prompt: (text: string) => ({
      type: "message",
      message: { role: "user", content: [{ type: "text", text }] },
    }),
    reply: (n: number, { input, cached, output }: Tokens, extra?: unknown) => [
      {
        type: "message",
        id: `m${n}`,
        timestamp: time(n),
        message: {
          content: [{ arguments: extra }],
          usage: { input: input - 1, cacheWrite: 1, cacheRead: cached, output },
        },
      },
    ],
  },
};
type Name = keyof typeof WRITERS;

const replies = (agent: Name, requests: number[], more = {}) =>
  requests.flatMap((n) => WRITERS[agent].reply(n, spent(n)).map((line) => ({ ...line, ...more })));

function open(box: Sandbox, agent: Name | "opencode") {
  const machine = new LocalMachine(box.env);
  const run = machine.run.bind(machine);
  const outputs: string[] = [];
  machine.run = async (...request) => {
    const result = await run(...request);
    outputs.push(result.stdout);
    return result;
  };
  const transcripts = new Transcripts(machine, () => Object.values(kinds).flat());
  const place = { folder: box.home, home: box.home, variables: {} };
  const subject = { agent, place, conversation: ID, process: { bootId: "", pid: 1, start: "1" } };
  return {
    outputs,
    read: (earlier: Summary | null = null) =>
      transcripts.summarise(subject, JSON.parse(JSON.stringify(earlier))),
    write: (file: string, ...lines: unknown[]) => box.write(`home/${file}`, jsonl(...lines)),
  };
}

describe.for(Object.keys(WRITERS) as Name[])("%s", (agent) => {
  const { file, injected, prompt, reply } = WRITERS[agent];

  test("gives the same in any increments as at once, whatever its texts and tools hold", async ({ box }) => {
    const { read } = open(box, agent);
    const lookalike = reply(99, spent(20));
    const extra = fc.oneof(anyText, fc.constantFrom(lookalike, jsonl(lookalike)), fc.jsonValue());
    const tokens = fc.record({
      input: fc.integer({ min: 1 }),
      cached: fc.nat(),
      output: fc.integer({ min: 1 }),
    });
    const turns = fc.array(fc.tuple(tokens, extra), { minLength: 1, maxLength: 24, size: "max" });
    const cuts = fc.array(fc.noBias(fc.nat()), { maxLength: 4 });
    const property = fc.asyncProperty(anyText, turns, cuts, async (text, turns, cuts) => {
      const lines = turns.flatMap(([tokens, extra], n) => [
        ...reply(n, tokens, extra),
        prompt(jsonl(lookalike)),
      ]);
      const whole = Buffer.from(jsonl(injected, prompt("/help me"), prompt(`<${text}>`), lines));
      const path = box.write(`home/${file}`, "");
      let summary: Summary | null = null;
      for (const end of [...cuts.map((cut) => cut % whole.length).sort((a, b) => a - b), whole.length]) {
        appendFileSync(path, whole.subarray(readFileSync(path).length, end));
        summary = await read(summary);
      }
      expect(summary).toEqual(await read());
      expect(summary).toMatchObject({
        firstPrompt: `<${text}>`,
        tokens: sumTokens(turns.map(([tokens]) => tokens)),
      });
    });
    await fc.assert(property, runs(10));
  });

  test("tells nothing that its transcript does not", async ({ box }) => {
    const { read, write } = open(box, agent);
    expect(await read()).toBeNull();
    const path = write(file, injected);
    expect(await read()).toMatchObject({ title: null, firstPrompt: null, tokens: null });
    rmSync(path);
    expect(await read()).toBeNull();
  });
});

describe("a transcript", () => {
  const { file, prompt, reply } = WRITERS.claude;

  test("sends only the fields of what was appended, and leaves little to store", async ({ box }) => {
    const { read, write, outputs } = open(box, "claude");
    const path = write(file, prompt("Go"), ...Array.from({ length: 500 }, (_, n) => reply(n, spent(0))));
    const earlier = await read();
    appendFileSync(path, jsonl(prompt("On"), reply(500, spent(0), "x".repeat(100_000))));
    outputs.length = 0;
    const summary = await read(earlier);
    expect(summary.tokens).toEqual(spentOn(...Array(501).fill(0)));
    expect(outputs).toHaveLength(1);
    expect(outputs[0].length).toBeLessThan(1000);
    expect(JSON.stringify(summary.progress).length).toBeLessThan(1000);
  });

  test("is read afresh once it has shrunk, or was rewritten or replaced", async ({ box }) => {
    const { read, write } = open(box, "claude");
    write(file, prompt("One"), replies("claude", [1, 2]));
    const first = await read();
    write(file, prompt("Two"), replies("claude", [3]));
    const shrunk = await read(first);
    expect(shrunk).toMatchObject({ firstPrompt: "Two", tokens: spent(3) });

    const padding = { padding: "x".repeat(10_000) };
    const path = write(file, prompt("Six"), replies("claude", [4, 5]), padding);
    const rewritten = await read(shrunk);
    expect(rewritten).toMatchObject({ firstPrompt: "Six", tokens: spentOn(4, 5) });
    renameSync(write("new", prompt("Ten"), replies("claude", [4, 5]), padding), path);
    expect(await read(rewritten)).toMatchObject({ firstPrompt: "Ten", tokens: spentOn(4, 5) });
  });

  test("is read afresh after a summary that is another's or not understood", async ({ box }) => {
    const { read, write } = open(box, "claude");
    write(file, replies("claude", [1]));
    const summary = await read();
    for (const progress of [{ ...summary.progress, conversation: OTHER }, "of another version"])
      expect(await read({ ...summary, tokens: spent(9), progress } as Summary)).toEqual(summary);
  });

  test("gives the start of a long prompt, wherever that is cut", async ({ box }) => {
    const { read, write } = open(box, "claude");
    for (const unit of ["\\", '"', "\x02", "😀"])
      for (const lead of ["#", "##"]) {
        write(file, prompt(lead + unit.repeat(3000)));
        expect((await read()).firstPrompt).toBe(lead + unit.repeat(300 - lead.length));
      }
  });

  test.for(["tail", "grep", "awk"])("that %s cannot read is a failure", async (program, { box }) => {
    const { read, write } = open(box, "claude");
    write(file, replies("claude", [1]));
    box.program(program, "echo Input/output error >&2; exit 2");
    await expect(read()).rejects.toThrow(/Input\/output error/);
  });
});

describe("a title", () => {
  test.for([
    [
      "claude",
      (aiTitle) => ({ type: "ai-title", aiTitle }),
      (customTitle) => ({ type: "custom-title", customTitle }),
    ],
    [
      "qwen",
      ...["auto", "manual"].map((titleSource) => (customTitle) => ({
        subtype: "custom_title",
        systemPayload: { customTitle, titleSource },
      })),
    ],
  ] as const)(
    "of %s is the latest, and a user's before a generated one",
    async ([agent, made, given], { box }) => {
      const { read, write } = open(box, agent);
      const path = write(WRITERS[agent].file, made("One"), made("Two"));
      const generated = await read();
      appendFileSync(path, jsonl(given("Three"), given("Four")));
      const renamed = await read(generated);
      appendFileSync(path, jsonl(made("Five")));
      expect([generated.title, renamed.title, (await read(renamed)).title]).toEqual(["Two", "Four", "Four"]);
    },
  );

  test("of Codex is its own latest in the index of all", async ({ box }) => {
    const { read, write } = open(box, "codex");
    write(codexFile(ID));
    write(
      ".codex/session_index.jsonl",
      [ID, ID, OTHER].map((id, n) => ({ id, thread_name: `Name ${n}` })),
    );
    expect((await read()).title).toBe("Name 1");
  });

  test.for([
    ["name: Plain one\n", "Plain one"],
    ["name: 'It''s: so'\n", "It's: so"],
    ['name: "A \\"b\\""\n', 'A "b"'],
    ["name: |-\n  Two\n\n  lines\n", "Two lines"],
    ["", null],
  ])("of Copilot CLI is read from %j", async ([yaml, title], { box }) => {
    const { read, write } = open(box, "copilot");
    write(WRITERS.copilot.file);
    box.write(
      `home/.copilot/session-state/${ID}/workspace.yaml`,
      `client_name: cli\n${yaml}user_named: true\n`,
    );
    expect((await read()).title).toBe(title);
  });

  test("of OpenCode is never its placeholder", async ({ box }) => {
    const { read, write } = open(box, "opencode");
    const note = { title: "New session - 2026-01-01T00:00:00.000Z", firstPrompt: "Go", tokens: spent(1) };
    write(`.local/share/opencode/moorage/${ID}.jsonl`);
    write(`.local/share/opencode/moorage/${ID}.summary.json`, note);
    expect(await read()).toMatchObject({ ...note, title: null });
  });
});

describe("copies count once:", () => {
  test("Claude Code's forks and subagents", async ({ box }) => {
    const { read, write } = open(box, "claude");
    const { file, prompt } = WRITERS.claude;
    const subagent = (name: string) => file.replace(".jsonl", `/subagents/${name}.jsonl`);
    const own = { isSidechain: true, sessionId: ID, parentUuid: "p" };
    write(
      file,
      replies("claude", [0], { forkedFrom: { sessionId: OTHER } }),
      replies("claude", [1], { requestSessionId: OTHER }),
      replies("claude", [2]),
    );
    write(subagent("inherited"), replies("claude", [3], { ...own, sessionId: OTHER }));
    const path = write(
      subagent("workflow/forked"),
      replies("claude", [2], { ...own, parentUuid: null }),
      prompt("Help"),
      replies("claude", [4], own),
    );
    const earlier = await read();
    appendFileSync(path, jsonl(replies("claude", [5], own)));
    expect(await read(earlier)).toMatchObject({ firstPrompt: null, tokens: spentOn(2, 4, 5) });
  });

  test("Gemini CLI's long chat in a second file", async ({ box }) => {
    const { read, write } = open(box, "gemini");
    const { file } = WRITERS.gemini;
    const history = Array.from({ length: 30 }, (_, n) => n);
    write(file, replies("gemini", history));
    const earlier = await read();
    write(file.replace("session-1", "session-2"), replies("gemini", [...history, 30]));
    const resumed = open(box, "gemini");
    for (const from of [earlier, null])
      expect((await resumed.read(from)).tokens).toEqual(spentOn(...history, 30));
  });

  test.for([
    ["gemini", { id: "import-1", type: "info", timestamp: time(2) }, {}],
    ["pi", { type: "session", timestamp: time(2), parentSession: "/parent" }, {}],
    ["copilot", { type: "session.start", data: { startTime: time(2) } }, {}],
    ["qwen", {}, { forkedFrom: { sessionId: OTHER } }],
  ] as const)("the history in a fork of %s", async ([agent, head, mark], { box }) => {
    const { read, write } = open(box, agent);
    write(WRITERS[agent].file, head, replies(agent, [0, 1], mark), replies(agent, [3]));
    expect((await read()).tokens).toEqual(spent(3));
  });

  test("Codex's running totals, when told again, started anew or inherited", async ({ box }) => {
    const { read, write } = open(box, "codex");
    const [one, two] = [codexTotal(1, spent(1)), codexTotal(2, spentOn(1, 2))];
    write(codexFile(ID), one, one, two, two, codexTotal(3, spent(3)), codexTotal(4, spentOn(3, 4)));
    expect((await read()).tokens).toEqual(spentOn(1, 2, 3, 4));

    const copied = [one, two].map((line) => ({ ...line, timestamp: time(3) }));
    write(
      codexFile(ID),
      codexEvent(3, { forked_from_id: OTHER }, "session_meta"),
      copied,
      codexTotal(4, spentOn(1, 2, 4)),
    );
    expect((await read()).tokens).toEqual(spent(4));
  });

  test("Codex's subagents and theirs, also one whose file comes late", async ({ box }) => {
    const { read, write } = open(box, "codex");
    const spawn = (id: string) => codexEvent(1, { item: { tool: "spawn_agent", receiver_thread_ids: [id] } });
    write(codexFile(ID), codexRequest(1, ID), spawn(OTHER));
    const earlier = await read();
    write(codexFile(OTHER), codexRequest(1, ID), codexRequest(2, OTHER), spawn(THIRD));
    write(codexFile(THIRD), codexRequest(3, THIRD));
    expect((await read(earlier)).tokens).toEqual(spentOn(1, 2, 3));
  });
});
