import { z } from "zod";
import { parseJson } from "../../stores.ts";
import { PLACEHOLDER_TITLE } from "../summaries/opencode.ts";
import { type Archive, type Note, titleOf } from "./archive.ts";

export const OPENCODE_ARCHIVE: Archive = { kind: "OpenCode's databases", databases: /^opencode[^/]*\.db$/ };

type Row = { id: string; at: number; data: string | null };

/** `summary` is true on the reply that compacts a conversation. */
const Message = z.object({
  role: z.enum(["user", "assistant"]),
  summary: z.unknown().optional(),
  time: z.object({ completed: z.number().optional() }).optional(),
});
const Part = z.object({ text: z.string(), synthetic: z.literal(false).optional() });

export const notesOfSession = (session: {
  title: string | null;
  folder: string;
  archivedAt: number | null;
}): Note[] => [
  { kind: "about", folder: session.folder, isArchived: session.archivedAt !== null },
  ...(session.title && !PLACEHOLDER_TITLE.test(session.title) ? titleOf(session.title, true) : []),
];

/** `isOpen`: it is a reply that is still being written. */
export function readMessage({ at, data, parts }: Row & { parts: Row[] }): { notes: Note[]; isOpen: boolean } {
  const message = Message.safeParse(parseJson(data)).data;
  if (!message || message.summary === true) return { notes: [], isOpen: false };
  const kind = message.role === "user" ? "prompt" : "reply";
  const notes = parts.flatMap(({ id: key, data }): Note[] => {
    const text = Part.safeParse(parseJson(data)).data?.text;
    return text?.trim() ? [{ kind, at, key, text }] : [];
  });
  return { notes, isOpen: kind === "reply" && !message.time?.completed };
}
