import { z } from "zod";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat, textOfParts } from "./entries.ts";

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  input: z.unknown().optional(),
  tool_use_id: z.string().optional(),
});

const Line = z.object({
  type: z.enum(["user", "assistant", "system"]),
  subtype: z.string().optional(),
  timestamp: Timestamp,
  isSidechain: z.boolean().default(false),
  isApiErrorMessage: z.boolean().optional(),
  isMeta: z.literal(false).optional(),
  isCompactSummary: z.literal(false).optional(),
  toolDenialKind: z.string().optional(),
  toolUseResult: z.unknown().optional(),
  message: z
    .object({
      content: z.union([
        z.array(Block),
        z.string().transform((text) => [Block.parse({ type: "text", text })]),
      ]),
      stop_reason: z.string().nullish(),
    })
    .optional(),
});

function parse(value: unknown, isSidechain: boolean): Entry[] {
  const line = Line.safeParse(value).data;
  if (line?.isSidechain !== isSidechain) return [];
  const { type, timestamp: at, message } = line;
  if (!message) return line.subtype === "turn_duration" ? [{ at, kind: "end" }] : [];
  const text = textOfParts(message.content);
  if (line.isApiErrorMessage) return [{ at, kind: "interruption", error: text }];
  if (/^<(local-)?command-/.test(text)) return [];
  if (type === "assistant") {
    const calls = message.content.flatMap(({ type, id, input }) =>
      type === "tool_use" && id ? callOf(at, id, input) : [],
    );
    const isLast = text && message.stop_reason && message.stop_reason !== "tool_use";
    return [...replyOf(at, text), ...calls, ...(isLast ? [{ at, kind: "end" } as const] : [])];
  }
  const isDenied = line.toolUseResult === "User rejected tool use" || line.toolDenialKind !== undefined;
  const results = message.content.flatMap(({ tool_use_id: id }): Entry[] =>
    id ? [{ at, kind: "result", id, isDenied }] : [],
  );
  if (results.length > 0) return results;
  return [
    text.startsWith("[Request interrupted by user")
      ? { at, kind: "interruption" }
      : { at, kind: "prompt", text },
  ];
}

export const claudeFormat = (whose: "its own" | "a subagent's"): TranscriptFormat => ({
  lines: {
    prompts: String.raw`"type":"user","message":\{"role":"user","content":("|\[\{"type":"(text|image)")`,
    replies: String.raw`"role":"assistant".*"content":\[\{"type":"text".*"type":"assistant"`,
    others: '"type":"(user|assistant)"|"subtype":"turn_duration"',
  },
  parse: (line) => parse(line, whose !== "its own"),
});
