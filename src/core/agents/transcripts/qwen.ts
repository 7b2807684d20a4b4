import { z } from "zod";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat, textOfParts } from "./entries.ts";

const Part = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  functionCall: z.object({ id: z.string(), args: z.unknown() }).optional(),
});

const Line = z.object({
  timestamp: Timestamp,
  type: z.enum(["user", "assistant", "tool_result"]),
  message: z.object({ parts: z.array(Part) }),
  toolCallResult: z.object({ callId: z.string(), status: z.string() }).optional(),
});

function parse(value: unknown): Entry[] {
  const line = Line.safeParse(value).data;
  if (!line) return [];
  const { timestamp: at, type, message, toolCallResult: result } = line;
  const text = textOfParts(message.parts.filter(({ thought }) => !thought));
  if (type === "user") return [{ at, kind: "prompt", text }];
  if (type === "assistant") {
    const calls = message.parts.flatMap(({ functionCall: call }) =>
      call ? callOf(at, call.id, call.args) : [],
    );
    return [...replyOf(at, text), ...(calls.length > 0 ? calls : [{ at, kind: "end" } as const])];
  }
  if (!result) return [];
  const isDenied = result.status === "cancelled";
  return [
    { at, kind: "result", id: result.callId, isDenied },
    ...(isDenied ? [{ at, kind: "interruption" } as const] : []),
  ];
}

export const QWEN_FORMAT: TranscriptFormat = {
  lines: {
    prompts: '^[^[]*"type":"user"',
    replies: String.raw`^[^[]*"type":"assistant".*\{"text":"`,
    others: '^[^[]*"type":"(assistant|tool_result)"',
  },
  parse,
};
