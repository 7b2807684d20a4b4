import { z } from "zod";
import { parseJson } from "../stores.ts";
import { callOf, type Entry, replyOf, Timestamp, type TranscriptFormat, textOfParts } from "./entries.ts";

const Line = z.object({
  timestamp: Timestamp,
  payload: z.object({
    type: z.string(),
    role: z.string().optional(),
    content: z.array(z.object({ text: z.string().optional() })).optional(),
    call_id: z.string().optional(),
    arguments: z.string().optional(),
    input: z.string().optional(),
    error: z.object({ message: z.string() }).optional().catch(undefined),
    output: z.unknown().optional(),
  }),
});

function parse(value: unknown): Entry[] {
  const line = Line.safeParse(value).data;
  if (!line) return [];
  const { timestamp: at, payload } = line;
  const { type, role, content = [], call_id: id, output } = payload;
  if (type === "task_complete") return [{ at, kind: "end", error: payload.error?.message }];
  if (type === "turn_aborted") return [{ at, kind: "interruption" }];
  if (role === "user")
    return textOfParts(content).startsWith("<turn_aborted>")
      ? []
      : [{ at, kind: "prompt", text: textOfParts(content) }];
  if (role === "assistant") return replyOf(at, textOfParts(content));
  if (!id) return [];
  if (!type.endsWith("_output"))
    return [callOf(at, id, parseJson(payload.arguments) ?? { command: payload.input })];
  return [
    {
      at,
      kind: "result",
      id,
      isDenied: /^(Wall time: .*\n)?(aborted|[\w ]*rejected) by user/.test(String(output)),
    },
  ];
}

const payload = (rest: string) => String.raw`"payload":\{"type":${rest}`;

export const CODEX_FORMAT: TranscriptFormat = {
  lines: {
    prompts: payload('"message",[^{]*"role":"user"'),
    replies: payload('"message",[^{]*"role":"assistant"'),
    others: payload('"((function|custom_tool)_call(_output)?|task_complete|turn_aborted)"'),
  },
  parse,
};
