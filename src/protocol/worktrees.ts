import { z } from "zod";

/** A branch, or what one starts from. Git decides whether it is one. */
export const GitName = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(200, "is longer than 200 characters")
  .regex(/^\P{Cc}*$/u, "holds a control character");

/** What would be lost with a worktree. A folder's name ends in a slash, and stands for all below it. */
export const Holding = z.object({
  kind: z.enum(["uncommitted", "ignored", "commit", "unfinished"]),
  name: z.string(),
});
export type Holding = z.infer<typeof Holding>;

export const Removal = z.object({
  folder: z.string(),
  branch: z.string(),
  removed: z.boolean(),
  /** Why it stays. */
  reason: z.string().nullable(),
  holdings: z.array(Holding),
  /** Given back with the next request, it discards those holdings, unless a byte of them has changed. */
  discard: z.string().nullable(),
});
export type Removal = z.infer<typeof Removal>;
