import { z } from "zod";
import type { Place } from "../../../store/resumption.ts";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, Texts, withCacheApart } from "./facts.ts";

const Usage = z
  .object({ input_tokens: Count, cached_input_tokens: Count, output_tokens: Count })
  .transform((usage) => withCacheApart(usage.input_tokens, usage.cached_input_tokens, usage.output_tokens));

const line = <Payload extends z.ZodRawShape>(type: string, payload: Payload) =>
  z.object({ type: z.literal(type), timestamp: Timestamp, payload: z.object(payload) });

const Request = line("token_usage_record", { thread_id: z.string(), response_id: z.string(), usage: Usage });
const Total = line("event_msg", {
  info: z.object({ total_token_usage: Usage, last_token_usage: Usage.optional() }),
});
const Fork = line("session_meta", { forked_from_id: z.string() });
const Spawn = line("event_msg", {
  new_thread_id: z.guid().nullish(),
  item: z
    .object({ receiver_thread_ids: z.array(z.guid()).optional(), agent_thread_id: z.guid().optional() })
    .optional(),
});
/** The messages that it sends as the user's hold its instructions too. These events hold only what was typed. */
const Prompt = line("event_msg", {
  message: Texts.optional(),
  item: z.object({ content: Texts }).optional(),
});

export const codexSummary = (homeOf: (place: Place) => string): SummaryFormat => ({
  rules: [
    rule(['"type":"token_usage_record"'], Request, ({ timestamp: at, payload }, { file }) =>
      file.endsWith(payload.thread_id)
        ? { kind: "request", id: payload.response_id, at, tokens: payload.usage }
        : null,
    ),
    rule(['"type":"token_count"'], Total, ({ timestamp: at, payload: { info } }) => ({
      kind: "total",
      at,
      tokens: info.total_token_usage,
      latest: info.last_token_usage,
    })),
    rule(['"forked_from_id":"'], Fork, ({ timestamp: at }) => ({ kind: "fork", at })),
    rule(
      ['"tool":"spawn_agent"', '"agent_thread_id":"', '"new_thread_id":"'],
      Spawn,
      (spawn, { conversation }) => {
        const { new_thread_id, item } = spawn.payload;
        const id = new_thread_id ?? item?.agent_thread_id ?? item?.receiver_thread_ids?.[0];
        return id && id !== conversation ? { kind: "subagent", id, at: spawn.timestamp } : null;
      },
    ),
  ],
  prompts: [
    rule(['"type":"UserMessage"', '"type":"user_message"'], Prompt, ({ payload }) =>
      promptAmong(payload.item?.content ?? payload.message ?? []),
    ),
  ],
  index: (place, id) => ({
    path: `${homeOf(place)}/session_index.jsonl`,
    rule: rule([`{"id":"${id}"`], z.object({ thread_name: z.string() }), ({ thread_name: text }) => ({
      kind: "title",
      text,
      isUsers: false,
    })),
  }),
  subagentsAmong: (place) => `${homeOf(place)}/sessions`,
});
