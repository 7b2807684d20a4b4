import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openSqlite } from "../../src/core/store/sqlite.ts";

/** `outputs` are those of the tools that were called before the reply. */
export type Turn = { prompt: string; reply: string; outputs?: string[]; at?: number };
export type Talk = { id: string; folder: string; turns: Turn[] };

const BEGAN = Date.UTC(2026, 0, 1);
const iso = (at = BEGAN) => new Date(at).toISOString();
const encoded = (folder: string) => folder.replace(/[^A-Za-z0-9]/g, "-");

/** What each agent adds by itself, and no search must find. */
export const INJECTED = "boilerplate";

type Format = {
  path(talk: Talk): string;
  head(talk: Talk): object[];
  turn(turn: Turn, talk: Talk): object[];
};

function claudeTurn({ prompt, reply, outputs = [], at }: Turn, { id, folder }: Talk) {
  const start = () => ({ parentUuid: randomUUID(), isSidechain: false });
  const end = () => ({
    uuid: randomUUID(),
    timestamp: iso(at),
    userType: "external",
    cwd: folder,
    sessionId: id,
  });
  const user = (content: unknown, more = {}) => ({
    ...start(),
    type: "user",
    message: { role: "user", content },
    ...more,
    ...end(),
  });
  const usage = { input_tokens: 32, cache_read_input_tokens: 104, output_tokens: 25 };
  const assistant = (block: object) => ({
    ...start(),
    message: { id: `msg_${randomUUID()}`, type: "message", role: "assistant", content: [block], usage },
    type: "assistant",
    ...end(),
  });
  return [
    user(`<system-reminder>${INJECTED}</system-reminder>`, { isMeta: true }),
    user(prompt, { origin: { kind: "human" } }),
    ...outputs.flatMap((content) => [
      assistant({ type: "tool_use", id: "toolu_1", name: "Bash", input: { command: "make" } }),
      user([{ tool_use_id: "toolu_1", type: "tool_result", content }]),
    ]),
    assistant({ type: "text", text: reply }),
  ];
}

const codexLine = (type: string, payload: object, at?: number) => ({ timestamp: iso(at), type, payload });
const codexMessage = (role: string, type: string, text: string, at?: number) =>
  codexLine("response_item", { type: "message", role, content: [{ type, text }] }, at);
const copilotLine = (type: string, data: object, at?: number) => ({
  type,
  data,
  id: randomUUID(),
  timestamp: iso(at),
});
const geminiLine = (type: string, content: unknown, at?: number) => ({
  id: randomUUID(),
  timestamp: iso(at),
  type,
  content,
});
const piLine = (role: string, text: string, at?: number) => ({
  ...{ type: "message", id: randomUUID().slice(0, 8), timestamp: iso(at) },
  message: { role, content: [{ type: "text", text }] },
});

/** The agents' transcripts, with the members that tell one kind of line from another. */
const FORMATS: Record<string, Format> = {
  claude: {
    path: ({ id, folder }) => `.claude/projects/${encoded(folder)}/${id}.jsonl`,
    head: ({ id }) => [{ type: "permission-mode", permissionMode: "default", sessionId: id }],
    turn: claudeTurn,
  },
  codex: {
    path: ({ id, turns }) => {
      const time = iso(turns[0]?.at).slice(0, 19).replaceAll(":", "-");
      return `.codex/sessions/${time.slice(0, 10).replaceAll("-", "/")}/rollout-${time}-${id}.jsonl`;
    },
    head: ({ id, folder }) => [
      codexLine("session_meta", { id, cwd: folder, source: "cli", base_instructions: { text: INJECTED } }),
      codexMessage("user", "input_text", `<environment_context>${INJECTED}</environment_context>`),
    ],
    turn: ({ prompt, reply, outputs = [], at }) => [
      codexMessage("user", "input_text", prompt, at),
      codexLine(
        "event_msg",
        { type: "item_completed", item: { type: "UserMessage", content: [{ type: "text", text: prompt }] } },
        at,
      ),
      ...outputs.flatMap((output) => [
        codexLine(
          "response_item",
          { type: "function_call", arguments: '{"cmd":"make"}', call_id: "call_1" },
          at,
        ),
        codexLine("response_item", { type: "function_call_output", call_id: "call_1", output }, at),
      ]),
      codexMessage("assistant", "output_text", reply, at),
      codexLine("event_msg", { type: "task_complete", last_agent_message: reply }, at),
    ],
  },
  gemini: {
    path: ({ id, folder }) =>
      `.gemini/tmp/${encoded(folder)}/chats/session-2026-01-01T00-00-${id.slice(0, 8)}.jsonl`,
    head: ({ id }) => [
      { sessionId: id, startTime: iso(), kind: "main" },
      geminiLine("user", [{ text: `<session_context>${INJECTED}` }]),
    ],
    turn: ({ prompt, reply, outputs = [], at }) => [
      geminiLine("user", [{ text: prompt }], at),
      ...outputs.flatMap((output) => [
        {
          ...geminiLine("gemini", "", at),
          toolCalls: [{ id: "1", args: { command: "make" }, status: "success" }],
        },
        geminiLine("user", [{ functionResponse: { id: "1", response: { output } } }], at),
      ]),
      geminiLine("gemini", reply, at),
      { $set: { lastUpdated: iso(at) } },
    ],
  },
  copilot: {
    path: ({ id }) => `.copilot/session-state/${id}/events.jsonl`,
    head: ({ id, folder }) => [
      copilotLine("session.start", { sessionId: id, startTime: iso(), context: { cwd: folder } }),
      copilotLine("system.message", { role: "system", content: INJECTED }),
    ],
    turn: ({ prompt, reply, outputs = [], at }) => [
      copilotLine("user.message", { content: prompt, transformedContent: `${INJECTED} ${prompt}` }, at),
      ...outputs.flatMap((content) => [
        copilotLine(
          "assistant.message",
          { content: "", toolRequests: [{ toolCallId: "1", arguments: {} }] },
          at,
        ),
        copilotLine("tool.execution_complete", { toolCallId: "1", result: { content } }, at),
      ]),
      copilotLine("assistant.message", { content: reply, toolRequests: [] }, at),
    ],
  },
  qwen: {
    path: ({ id, folder }) => `.qwen/projects/${encoded(folder)}/chats/${id}.jsonl`,
    head: () => [],
    turn({ prompt, reply, outputs = [], at }, { id, folder }) {
      const line = (type: string, provenance: string, role: string, ...parts: object[]) => ({
        ...{ uuid: randomUUID(), sessionId: id, timestamp: iso(at), type, provenance, cwd: folder },
        message: { role, parts },
      });
      return [
        line("user", "real_user", "user", { text: prompt }),
        ...outputs.flatMap((output) => [
          line("assistant", "assistant_output", "model", {
            functionCall: { id: "1", args: { command: "make" } },
          }),
          line("tool_result", "tool_result", "user", { functionResponse: { id: "1", response: { output } } }),
        ]),
        line("assistant", "assistant_output", "model", { text: INJECTED, thought: true }, { text: reply }),
      ];
    },
  },
  pi: {
    path: ({ id, folder }) => `.pi/agent/sessions/-${encoded(folder)}--/2026-01-01T00-00-00-000Z_${id}.jsonl`,
    head: ({ id, folder }) => [
      { type: "session", version: 3, id, timestamp: iso(), cwd: folder },
      piLine("system", INJECTED),
    ],
    turn: ({ prompt, reply, outputs = [], at }) => [
      piLine("user", prompt, at),
      ...outputs.map((output) => piLine("toolResult", output, at)),
      piLine("assistant", reply, at),
    ],
  },
};

export const SEVEN_AGENTS = [...Object.keys(FORMATS), "opencode"];

export const jsonLines = (lines: object[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** The lines of its turns alone, for appending. */
export const turnLines = (agent: string, talk: Talk): string =>
  jsonLines(talk.turns.flatMap((turn) => FORMATS[agent].turn(turn, talk)));

/** OpenCode's database in that home, with the tables and indexes that hold its conversations. */
export function openCodeDatabase(home: string) {
  const path = join(home, ".local/share/opencode/opencode.db");
  mkdirSync(dirname(path), { recursive: true });
  const database = openSqlite(path, {});
  const times = "time_created integer NOT NULL, time_updated integer NOT NULL";
  database.exec(`PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, parent_id text, directory text, title text, ${times}, time_archived integer);
    CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text REFERENCES session ON DELETE CASCADE, ${times}, data text);
    CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text REFERENCES message ON DELETE CASCADE, session_id text, ${times}, data text);
    CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS part_message_id_id_idx ON part (message_id, id);
    CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id)`);
  let count = database.prepare("SELECT coalesce(max(rowid), 0) * 2 FROM part").pluck().get() as number;
  const nextId = (prefix: string) => `${prefix}_${String(count++).padStart(12, "0")}`;
  const run = (sql: string, ...values: unknown[]) => database.prepare(sql).run(...values);

  function addMessage(session: string, at: number, message: object, parts: object[]) {
    const id = nextId("msg");
    run("INSERT INTO message VALUES (?, ?, ?, ?, ?)", id, session, at, at, JSON.stringify(message));
    for (const part of parts)
      run(
        "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)",
        nextId("prt"),
        id,
        session,
        at,
        at,
        JSON.stringify(part),
      );
  }
  const add = database.transaction(({ id, folder, turns }: Talk) => {
    const began = turns[0]?.at ?? BEGAN;
    run(
      "INSERT OR IGNORE INTO session VALUES (?, NULL, ?, ?, ?, ?, NULL)",
      id,
      folder,
      `New session - ${iso(began)}`,
      began,
      began,
    );
    for (const { prompt, reply, outputs = [], at = BEGAN } of turns) {
      addMessage(id, at, { role: "user", time: { created: at }, summary: { diffs: [] } }, [
        { type: "text", text: prompt },
        { type: "text", text: INJECTED, synthetic: true },
      ]);
      addMessage(id, at, { role: "assistant", time: { created: at, completed: at } }, [
        ...outputs.map((output) => ({ type: "tool", tool: "bash", state: { status: "completed", output } })),
        { type: "text", text: reply },
      ]);
    }
  });
  return { path, database, add };
}

/** Stores a conversation in a home as that agent would, and returns the file that has it. */
export function writeTalk(home: string, agent: string, talk: Talk): string {
  if (agent === "opencode") {
    const { path, database, add } = openCodeDatabase(home);
    add(talk);
    database.close();
    return path;
  }
  const path = join(home, FORMATS[agent].path(talk));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, jsonLines(FORMATS[agent].head(talk)) + turnLines(agent, talk));
  if (agent === "gemini") writeFileSync(join(path, "../../.project_root"), talk.folder);
  return path;
}
