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

export const sizeOf = (files: ChangedFile[]): ChangeSize => ({
  files: files.length,
  added: files.reduce((sum, { added }) => sum + (added ?? 0), 0),
  removed: files.reduce((sum, { removed }) => sum + (removed ?? 0), 0),
});

export const LARGEST_COMPARED_BYTES = 1024 * 1024;
const MOST_DRAWN_LINES = 3000;

/** Why a file is only named. */
export function whyUndrawn({ added, removed }: ChangedFile): string | null {
  if (added === null || removed === null) return "It is binary, or larger than 1 MB.";
  return added + removed > MOST_DRAWN_LINES ? `More than ${MOST_DRAWN_LINES} of its lines changed.` : null;
}
