// Keeps the end of a conversation in a small file beside OpenCode's database, which only OpenCode itself can read.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";

const FOLDER = `${process.env.XDG_DATA_HOME || `${homedir()}/.local/share`}/opencode/moorage`;
const TURNS_KEPT = 3;

function entriesOfTool({ callID: id, state: { status, input = {}, error = "" } }) {
  const call = {
    kind: "call",
    id,
    subject: input.command ?? input.filePath ?? input.url ?? JSON.stringify(input),
  };
  if (status === "pending") return [];
  return status === "running"
    ? [call]
    : [call, { kind: "result", id, isDenied: /^The user rejected/.test(error) }];
}

function entriesOf({ role, time, finish, error }, parts) {
  const texts = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
  const text = texts.map((part) => part.text).join("\n\n");
  if (role === "user") return [{ kind: "prompt", text }];
  const tools = parts.filter(({ type }) => type === "tool").flatMap(entriesOfTool);
  const isInterrupted = error || (time.completed && tools.some(({ isDenied }) => isDenied));
  const isLast = time.completed && finish && finish !== "tool-calls";
  return [
    ...(text.trim() && (time.completed || tools.length > 0) ? [{ kind: "reply", text }] : []),
    ...tools,
    ...(isInterrupted
      ? [{ kind: "interruption", error: error?.data?.message }]
      : isLast
        ? [{ kind: "end" }]
        : []),
  ];
}

let written = "";

export function keepEntries(state, id) {
  const messages = state.session.messages(id);
  const first = messages.filter(({ role }) => role === "user").at(-TURNS_KEPT);
  const text = messages
    .slice(first ? messages.indexOf(first) : 0)
    .flatMap((message) =>
      entriesOf(message, state.part(message.id)).map((entry) => ({ ...entry, at: message.time.created })),
    )
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join("");
  if (!text || text === written) return;
  try {
    mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
    writeFileSync(`${FOLDER}/${id}.new`, text, { mode: 0o600 });
    renameSync(`${FOLDER}/${id}.new`, `${FOLDER}/${id}.jsonl`);
    written = text;
  } catch {
    // A full disk must not stop OpenCode. Moorage says itself that it finds no prompt here.
  }
}

export const forgetEntries = (id) => rmSync(`${FOLDER}/${id}.jsonl`, { force: true });
