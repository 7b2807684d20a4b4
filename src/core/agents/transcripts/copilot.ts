import { z } from "zod";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat } from "./entries.ts";

const Line = z.object({
  timestamp: Timestamp,
  type: z.string(),
  /** A subagent's lines have one. */
  agentId: z.undefined().optional(),
  data: z.object({
    parentToolCallId: z.undefined().optional(),
    message: z.string().optional(),
    content: z.string().default(""),
    toolRequests: z.array(z.object({ toolCallId: z.string(), arguments: z.unknown() })).default([]),
    toolCallId: z.string().optional(),
    result: z.object({ kind: z.string().optional() }).optional(),
  }),
});

function parse(value: unknown): Entry[] {
  const line = Line.safeParse(value).data;
  if (!line) return [];
  const { timestamp: at, type, data } = line;
  if (type === "user.message") return [{ at, kind: "prompt", text: data.content }];
  if (type === "assistant.message") {
    const calls = data.toolRequests.map((request) => callOf(at, request.toolCallId, request.arguments));
    return [...replyOf(at, data.content), ...(calls.length > 0 ? calls : [{ at, kind: "end" } as const])];
  }
  if (!data.toolCallId) return [{ at, kind: "interruption", error: data.message }];
  return [
    {
      at,
      kind: "result",
      id: data.toolCallId,
      isDenied: /^(cancelled|denied)/.test(data.result?.kind ?? ""),
    },
  ];
}

const ofType = (types: string) => String.raw`^\{"type":"(${types})"`;

export const COPILOT_FORMAT: TranscriptFormat = {
  lines: {
    prompts: ofType("user.message"),
    replies: `${ofType("assistant.message")}[^[]*"content":"[^"]`,
    others: ofType("assistant.message|permission.completed|tool.execution_complete|abort|session.error"),
  },
  parse,
};
