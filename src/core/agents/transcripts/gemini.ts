import { z } from "zod";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat, textOfParts } from "./entries.ts";

const Parts = z.array(z.object({ text: z.string().optional(), thought: z.boolean().optional() }));

const Line = z.object({
  timestamp: Timestamp,
  type: z.string(),
  content: z.union([
    z.string(),
    Parts.transform((parts) => textOfParts(parts.filter(({ thought }) => !thought))),
  ]),
  toolCalls: z.array(z.object({ id: z.string(), args: z.unknown(), status: z.string() })).optional(),
});

/** A message is written again whenever one of its calls moves on, and the first time without them. */
function parse(value: unknown): Entry[] {
  const line = Line.safeParse(value).data;
  if (!line) return [];
  const { timestamp: at, type, content: text, toolCalls } = line;
  if (type === "user") return text ? [{ at, kind: "prompt", text }] : [];
  if (type === "error") return [{ at, kind: "interruption", error: text }];
  if (type !== "gemini") return text === "Request cancelled." ? [{ at, kind: "interruption" }] : [];
  if (!toolCalls) return text ? [...replyOf(at, text), { at, kind: "end" }] : [];
  return toolCalls.map(({ id, args, status }) =>
    ["success", "error", "cancelled"].includes(status)
      ? { at, kind: "result", id, isDenied: status === "cancelled" }
      : callOf(at, id, args),
  );
}

export const GEMINI_FORMAT: TranscriptFormat = {
  lines: {
    prompts: String.raw`^[^[]*"type":"user","content":\[\{"text"`,
    replies: String.raw`^[^[]*"type":"gemini","content":("[^"]|\[)`,
    others: '^[^[]*"type":"(gemini|info|error)"',
  },
  parse,
};
