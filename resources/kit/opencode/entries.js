// Keeps the end of a conversation in a small file.
import { write } from "./files.js";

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
    write(`${id}.jsonl`, text);
    written = text;
  } catch {
    // A full disk must not stop OpenCode. Moorage says itself that it finds no prompt here.
  }
}
