import { z } from "zod";
import { signsOf } from "../screen.ts";

/** One thing that a transcript records. `at` is by its agent's clock. */
export const Entry = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.enum(["prompt", "reply"]), text: z.string() }),
    /** A use of a tool. `subject` is its command, its file, or else its whole input. */
    z.object({ kind: z.literal("call"), id: z.string(), subject: z.string() }),
    z.object({ kind: z.literal("result"), id: z.string(), isDenied: z.boolean() }),
    z.object({ kind: z.enum(["end", "interruption"]), error: z.string().optional() }),
  ])
  .and(z.object({ at: z.number() }));
export type Entry = z.infer<typeof Entry>;
export type Call = Extract<Entry, { kind: "call" }>;

/** How to read an agent's transcripts, which have a JSON value on each line. */
export type TranscriptFormat = {
  /** Extended regular expressions, so that only the last few lines of each kind have to travel. */
  lines: { prompts: string; replies: string; others: string };
  /** Gives none for a line that it does not understand. */
  parse(line: unknown): Entry[];
};

export const Timestamp = z.coerce.date().transform((date) => date.getTime());

export const textOfParts = (parts: { text?: string | undefined }[]): string =>
  parts.map(({ text }) => text ?? "").join("");

export const replyOf = (at: number, text: string): Entry[] =>
  text.trim() ? [{ at, kind: "reply", text }] : [];

const Input = z.record(z.string(), z.unknown());
const SUBJECTS = ["command", "cmd", "file_path", "filePath", "path", "url"];

export function callOf(at: number, id: string, input: unknown): Entry {
  const fields = Input.safeParse(input).data ?? {};
  const subject = SUBJECTS.map((name) => fields[name]).find((value) => typeof value === "string");
  return { at, kind: "call", id, subject: subject ?? JSON.stringify(input ?? "") };
}

const isEnd = ({ kind }: Entry) => kind === "end" || kind === "interruption";

/** What followed the first prompt after that time which holds all of that text, up to the next turn. Null if none does. */
export function turnOf(entries: Entry[], text: string, after: number): Entry[] | null {
  const wanted = signsOf(text);
  const start = entries.findIndex(
    (entry) => entry.kind === "prompt" && entry.at > after && signsOf(entry.text).includes(wanted),
  );
  if (start < 0) return null;
  const rest = entries.slice(start + 1);
  const end = rest.findIndex(isEnd);
  const next = rest.findIndex(({ kind }, index) => kind === "prompt" && end >= 0 && index > end);
  return next < 0 ? rest : rest.slice(0, next);
}

/** How the last turn among these came to its end. Null while it is open. */
export function endingOf(entries: Entry[]): "end" | "interruption" | null {
  const kind = entries.findLast((entry) => entry.kind !== "result")?.kind;
  return kind === "end" || kind === "interruption" ? kind : null;
}

/** A message may be recorded in several pieces. */
export function lastReplyIn(entries: Entry[]): string | null {
  const last = entries.findLastIndex(({ kind }) => kind === "reply");
  const upToIt = entries.slice(0, last + 1);
  const pieces = upToIt.slice(upToIt.findLastIndex(({ kind }) => kind !== "reply") + 1);
  return pieces.flatMap((entry) => (entry.kind === "reply" ? entry.text : [])).join("\n\n") || null;
}

export const lastTurnIn = (entries: Entry[]): Entry[] =>
  entries.slice(entries.findLastIndex(({ kind }) => kind === "prompt") + 1);

/** Why a turn that is over has not ended in a reply, as a sentence. */
export function whyUnanswered(turn: Entry[]): string | null {
  const error = turn.flatMap((entry) => ("error" in entry && entry.error) || []).at(-1);
  if (error) return `Its turn ended with an error: ${error}`;
  return lastReplyIn(turn)
    ? null
    : "Its turn gave no reply, as after an error, an interruption or a denial. Its screen may tell.";
}

/** Those of the last turn that have no result yet. */
export function openCallsIn(entries: Entry[]): Call[] {
  const turn = entries.slice(entries.findLastIndex((entry) => entry.kind === "prompt" || isEnd(entry)) + 1);
  const open = new Map<string, Call>();
  for (const entry of turn) {
    if (entry.kind === "call") open.set(entry.id, entry);
    if (entry.kind === "result") open.delete(entry.id);
  }
  return [...open.values()];
}
