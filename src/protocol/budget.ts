import { z } from "zod";
import { Bytes } from "./memory.ts";
import { Id } from "./names.ts";

/** A node that waits for room, or for its turn to work. */
export const Queued = z.object({
  nodeId: Id,
  name: z.string(),
  title: z.string(),
  project: z.string(),
  /** From 1. */
  place: z.int(),
  reason: z.string(),
  /** No turn's end will make room for it. */
  isStuck: z.boolean(),
  /** Null for a start that has none. */
  promptId: Id.nullable(),
  excerpt: z.string().nullable(),
});
export type Queued = z.infer<typeof Queued>;

export const Budget = z.object({
  mode: z.enum(["auto", "size", "off"]),
  /** Null if there is no budget, or nothing tells how much the machine can hold. */
  limitBytes: Bytes.nullable(),
  /** Why there is no limit, or why the machine allows less than the size that is set. */
  note: z.string().nullable(),
  /** What our awake sessions hold. */
  usedBytes: Bytes.nullable(),
  /** What those that are starting are expected to add to that. */
  reservedBytes: Bytes,
  /** What the sleeping nodes gave back. */
  savedBytes: Bytes,
  awake: z.int(),
  asleep: z.int(),
  working: z.int(),
  workingLimit: z.int().nullable(),
  queue: z.array(Queued),
});
export type Budget = z.infer<typeof Budget>;
