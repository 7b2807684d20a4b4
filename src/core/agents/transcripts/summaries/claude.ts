import { z } from "zod";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, Texts } from "./facts.ts";

const Reply = z.object({
  type: z.literal("assistant"),
  timestamp: Timestamp.default(0),
  isSidechain: z.boolean().optional(),
  sessionId: z.string().optional(),
  requestSessionId: z.string().optional(),
  parentUuid: z.string().nullish(),
  forkedFrom: z.object({}).optional(),
  message: z.object({
    id: z.string(),
    usage: z.object({
      input_tokens: Count,
      cache_creation_input_tokens: Count,
      cache_read_input_tokens: Count,
      output_tokens: Count,
    }),
  }),
});

function isCopy(reply: z.infer<typeof Reply>, conversation: string): boolean {
  const {
    isSidechain,
    parentUuid,
    sessionId = conversation,
    requestSessionId = conversation,
    forkedFrom,
  } = reply;
  if (forkedFrom || requestSessionId !== conversation) return true;
  // A fork is given its parent's subagents as they are, and a forked subagent begins with the reply that started it.
  return isSidechain === true && (sessionId !== conversation || parentUuid === null);
}

const Prompt = z.object({
  type: z.literal("user"),
  isSidechain: z.literal(false).optional(),
  isMeta: z.literal(false).optional(),
  isCompactSummary: z.literal(false).optional(),
  origin: z.object({ kind: z.literal("human") }).optional(),
  message: z.object({ content: Texts }),
});

export const INJECTED =
  /^(<((local-)?command-\w+|bash-(input|stdout|stderr)|system-reminder|task-notification|ide_\w+)>|\[Request interrupted by user)/;

export const CLAUDE_SUMMARY: SummaryFormat = {
  rules: [
    rule(['"input_tokens":'], Reply, (line, { conversation }) => {
      if (isCopy(line, conversation)) return null;
      const { id, usage } = line.message;
      const input = usage.input_tokens + usage.cache_creation_input_tokens;
      const tokens = { input, cached: usage.cache_read_input_tokens, output: usage.output_tokens };
      return { kind: "request", id, at: line.timestamp, tokens };
    }),
    rule(['"type":"custom-title"'], z.object({ customTitle: z.string() }), ({ customTitle: text }) => ({
      kind: "title",
      text,
      isUsers: true,
    })),
    rule(['"type":"ai-title"'], z.object({ aiTitle: z.string() }), ({ aiTitle: text }) => ({
      kind: "title",
      text,
      isUsers: false,
    })),
  ],
  prompts: [
    rule(
      ['"', '[{"type":"text"', '[{"type":"image"'].map((start) => `"role":"user","content":${start}`),
      Prompt,
      ({ message }) => promptAmong(message.content, INJECTED),
    ),
  ],
  subagentsBeside: (file) => file.replace(/\.jsonl$/, "/subagents"),
};
