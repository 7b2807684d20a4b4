import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Id } from "./names.ts";

export const PromptText = z
  .string()
  .max(LIMITS.inputLength, `is longer than ${LIMITS.inputLength} characters`);

/** One that its agent has not taken yet. Those behind one that has `failed` wait until it is retried or cancelled. */
export const WaitingPrompt = z.object({
  id: Id,
  nodeId: Id,
  name: z.string(),
  state: z.enum(["queued", "entering", "failed"]),
  /** What it waits for, or why it failed. */
  reason: z.string().nullable(),
  /** Its place in the queue for room, from 1, if it is there. */
  place: z.int().nullable(),
  /** It cannot go on until somebody does something. */
  isStuck: z.boolean(),
  excerpt: z.string(),
});
export type WaitingPrompt = z.infer<typeof WaitingPrompt>;

export const Outcome = z.enum(["finished", "needs-you", "crashed", "ended"]);
export type Outcome = z.infer<typeof Outcome>;

/** What an agent asks. The id is that of this one asking, so the same words asked again have another. */
export const Asked = { question: z.string().nullable(), questionId: z.string().nullable() };

/** Where a wait has left one session. */
export const Settled = z.object({
  name: z.string(),
  outcome: Outcome,
  reason: z.string().nullable(),
  ...Asked,
});
export type Settled = z.infer<typeof Settled>;
