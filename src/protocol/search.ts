import { z } from "zod";
import { AgentName, ConversationId } from "./agents.ts";
import { Id } from "./names.ts";

/** How much of the agents' stores an answer covers. */
export const Coverage = z.object({
  complete: z.boolean(),
  /** Counts transcripts. Null unless the index is still catching up. */
  indexing: z.object({ read: z.int(), total: z.int() }).nullable(),
  /** What could not be read or written. */
  warnings: z.array(z.string()),
});
export type Coverage = z.infer<typeof Coverage>;

/** The last conversation of the page before. */
export const PageStart = z.strictObject({ updatedAt: z.number(), id: ConversationId });
export type PageStart = z.infer<typeof PageStart>;

/** A conversation, with the latest of its prompts and replies that holds the words. */
export const Match = z.object({
  agent: AgentName,
  label: z.string(),
  conversation: ConversationId,
  title: z.string().nullable(),
  /** The session that has it, awake or asleep. */
  name: z.string().nullable(),
  nodeId: Id.nullable(),
  /** A process has it open, or is starting to. */
  live: z.boolean(),
  /** That process runs in no session. */
  outside: z.boolean(),
  project: z.string().nullable(),
  folder: z.string().nullable(),
  role: z.enum(["prompt", "reply"]),
  at: z.number(),
  excerpt: z.string(),
  /** Where each of the words starts and ends in the excerpt. */
  marks: z.array(z.tuple([z.int(), z.int()])),
});
export type Match = z.infer<typeof Match>;
