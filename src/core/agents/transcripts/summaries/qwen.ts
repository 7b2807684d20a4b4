import { z } from "zod";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, Texts, withCacheApart } from "./facts.ts";

/** Unlike its replies, these also tell of its subagents' requests and its own side requests. */
const Response = z.object({
  uuid: z.string(),
  timestamp: Timestamp,
  forkedFrom: z.undefined().optional(),
  systemPayload: z.object({
    uiEvent: z.object({
      "event.name": z.literal("qwen-code.api_response"),
      input_token_count: Count,
      cached_content_token_count: Count,
      output_token_count: Count,
      total_token_count: Count,
    }),
  }),
});
const Title = z.object({
  systemPayload: z.object({ customTitle: z.string(), titleSource: z.string().optional() }),
});
const Prompt = z.object({
  type: z.literal("user"),
  subtype: z.undefined().optional(),
  provenance: z.literal("real_user").optional(),
  message: z.object({ parts: Texts }),
});

export const INJECTED = /^<system-reminder>/;

export const QWEN_SUMMARY: SummaryFormat = {
  rules: [
    rule(
      ['"qwen-code.api_response"'],
      Response,
      ({ uuid: id, timestamp: at, systemPayload: { uiEvent } }) => {
        const { input_token_count: sent, cached_content_token_count: cached } = uiEvent;
        // Whether its output includes reasoning depends on the provider. Its total always does.
        const output = Math.max(uiEvent.output_token_count, uiEvent.total_token_count - sent);
        return { kind: "request", id, at, tokens: withCacheApart(sent, cached, output) };
      },
    ),
    rule(['"subtype":"custom_title"'], Title, ({ systemPayload: { customTitle: text, titleSource } }) => ({
      kind: "title",
      text,
      isUsers: titleSource !== "auto",
    })),
  ],
  prompts: [rule(['"type":"user"'], Prompt, ({ message }) => promptAmong(message.parts, INJECTED))],
};
