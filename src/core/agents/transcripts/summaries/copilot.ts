import { z } from "zod";
import { parseJson } from "../../stores.ts";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, withCacheApart } from "./facts.ts";

const Usage = z
  .object({ inputTokens: Count, cacheReadTokens: Count, outputTokens: Count })
  .transform((usage) => withCacheApart(usage.inputTokens, usage.cacheReadTokens, usage.outputTokens))
  .optional();

const SPENDINGS = ["session.usage_record", "session.compaction_complete"] as const;

const Spending = z.object({
  type: z.enum(SPENDINGS),
  id: z.string(),
  timestamp: Timestamp,
  data: z.object({ usage: Usage, compactionTokensUsed: Usage }),
});
const Start = z.object({ type: z.literal("session.start"), data: z.object({ startTime: Timestamp }) });
const Prompt = z.object({
  type: z.literal("user.message"),
  agentId: z.undefined().optional(),
  data: z.object({ content: z.string(), source: z.literal("user").optional() }),
});

/** In YAML, a text is plain, in either kind of quotes, or an indented block. */
function nameIn(workspace: string): string | null {
  const value = /^name: (.*(?:\n+ .*)*)/m.exec(workspace)?.[1]?.replace(/\n\s*/g, " ");
  if (!value || value === "null") return null;
  if (value.startsWith('"')) return z.string().safeParse(parseJson(value)).data ?? value.slice(1, -1);
  return value.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : value.replace(/^[|>]\S* /, "");
}

export const COPILOT_SUMMARY: SummaryFormat = {
  rules: [
    rule(
      SPENDINGS.map((type) => `"type":"${type}"`),
      Spending,
      ({ id, timestamp: at, data }) => {
        const tokens = data.usage ?? data.compactionTokensUsed;
        return tokens ? { kind: "request", id, at, tokens } : null;
      },
    ),
    // Only a fork has events from before its start.
    rule(['"type":"session.start"'], Start, ({ data }) => ({ kind: "fork", at: data.startTime })),
  ],
  prompts: [rule(['"type":"user.message"'], Prompt, ({ data }) => promptAmong([data.content]))],
  note: {
    beside: (file) => file.replace(/events\.jsonl$/, "workspace.yaml"),
    parse: (text) => ({ title: nameIn(text) }),
  },
};
