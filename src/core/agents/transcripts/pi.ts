import { z } from "zod";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat, textOfParts } from "./entries.ts";

const Block = z.object({
  text: z.string().optional(),
  id: z.string().optional(),
  arguments: z.unknown().optional(),
});

const Line = z.object({
  timestamp: Timestamp,
  message: z.object({
    role: z.enum(["user", "assistant"]),
    content: z.array(Block),
    errorMessage: z.string().optional(),
    stopReason: z.string().optional(),
  }),
});

function parse(value: unknown): Entry[] {
  const line = Line.safeParse(value).data;
  if (!line) return [];
  const { timestamp: at, message } = line;
  const text = textOfParts(message.content);
  if (message.role === "user") return [{ at, kind: "prompt", text }];
  const calls = message.content.flatMap(({ id, arguments: input }) => (id ? callOf(at, id, input) : []));
  const kind = message.stopReason === "aborted" || message.stopReason === "error" ? "interruption" : "end";
  return [
    ...replyOf(at, text),
    ...(message.stopReason === "toolUse" ? calls : [{ at, kind, error: message.errorMessage } as const]),
  ];
}

export const PI_FORMAT: TranscriptFormat = {
  lines: {
    prompts: String.raw`"message":\{"role":"user"`,
    replies: String.raw`"message":\{"role":"assistant".*"type":"text"`,
    others: String.raw`"message":\{"role":"assistant"`,
  },
  parse,
};
