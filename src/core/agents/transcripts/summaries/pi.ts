import { z } from "zod";
import { Timestamp } from "../entries.ts";
import { Count, promptAmong, rule, type SummaryFormat, Texts } from "./facts.ts";

const Usage = z
  .object({ input: Count, cacheWrite: Count, cacheRead: Count, output: Count })
  .transform(({ input, cacheWrite, cacheRead, output }) => ({
    input: input + cacheWrite,
    cached: cacheRead,
    output,
  }))
  .optional();

/** A compaction has its usage at the top. A reply, or the result of a tool that asked a model, has it in its message. */
const Spending = z.object({
  id: z.string(),
  timestamp: Timestamp,
  usage: Usage,
  message: z.object({ usage: Usage }).optional(),
});
const Fork = z.object({ type: z.literal("session"), timestamp: Timestamp });
const Title = z.object({ type: z.literal("session_info"), name: z.string().default("") });
const Prompt = z.object({ message: z.object({ role: z.literal("user"), content: Texts }) });

export const PI_SUMMARY: SummaryFormat = {
  rules: [
    rule(['"usage":{'], Spending, ({ id, timestamp: at, message, usage: tokens = message?.usage }) =>
      tokens ? { kind: "request", id, at, tokens } : null,
    ),
    rule(['"parentSession":"'], Fork, ({ timestamp: at }) => ({ kind: "fork", at })),
    rule(['"type":"session_info"'], Title, ({ name: text }) => ({ kind: "title", text, isUsers: true })),
  ],
  prompts: [rule(['"role":"user"'], Prompt, ({ message }) => promptAmong(message.content, /^<skill name="/))],
};
