import { z } from "zod";

export const ChangedFile = z.object({
  /** From the top of the repository. */
  path: z.string(),
  /** What it was called before a rename. */
  oldPath: z.string().nullable(),
  status: z.enum(["added", "deleted", "renamed", "changed"]),
  /** In lines. Both are null for a file that is binary, or too large to be compared. */
  added: z.int().nullable(),
  removed: z.int().nullable(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const ChangeSize = z.object({ files: z.int(), added: z.int(), removed: z.int() });
export type ChangeSize = z.infer<typeof ChangeSize>;
