import { posix } from "node:path";
import { z } from "zod";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, Texts, withCacheApart } from "./facts.ts";

const Reply = z.object({
  type: z.literal("gemini"),
  id: z.string(),
  timestamp: Timestamp,
  tokens: z.object({ input: Count, tool: Count, cached: Count, output: Count, thoughts: Count }),
});
const Import = z.object({ type: z.literal("info"), timestamp: Timestamp });
const Title = z.object({
  summary: z.string().optional(),
  $set: z.object({ summary: z.string() }).optional(),
});
/** `displayContent` is what was typed, where a command or a file was expanded. */
const Prompt = z.object({ type: z.literal("user"), content: Texts, displayContent: Texts.optional() });

export const INJECTED =
  /^(<(session_context|state_snapshot|hook_context)>|I ran the following shell command:)/;

export const GEMINI_SUMMARY: SummaryFormat = {
  rules: [
    rule(
      ['"tokens":{'],
      Reply,
      ({ id, timestamp: at, tokens: { input, tool, cached, output, thoughts } }) => ({
        kind: "request",
        id,
        at,
        tokens: withCacheApart(input + tool, cached, output + thoughts),
      }),
    ),
    rule(['{"id":"import-'], Import, ({ timestamp: at }) => ({ kind: "fork", at })),
    rule(['"summary":"'], Title, ({ $set, summary: text = $set?.summary }) =>
      text ? { kind: "title", text, isUsers: false } : null,
    ),
  ],
  prompts: [
    // An imported chat may begin after a compaction.
    rule(['"firstUserMessage":"'], z.object({ firstUserMessage: Texts }), ({ firstUserMessage }) =>
      promptAmong(firstUserMessage, INJECTED),
    ),
    rule(['"type":"user"'], Prompt, ({ content, displayContent }) =>
      promptAmong(displayContent ?? content, INJECTED),
    ),
  ],
  subagentsBeside: (file, conversation) => `${posix.dirname(file)}/${conversation}`,
};
