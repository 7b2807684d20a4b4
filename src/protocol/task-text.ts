import type { ChangedFile, ChangeSize } from "./changes.ts";
import type { Holding } from "./worktrees.ts";

/** The reason with which a lone command gives up the profile's lock, so as to ask again. */
export const STILL_SETTING_UP = "Its set-up command is still at work.";

export const HOLDING_NAMES: Record<Holding["kind"], string> = {
  uncommitted: "uncommitted work",
  ignored: "ignored files that Moorage did not put there",
  commit: "commits on no branch",
  unfinished: "git's own work in progress",
};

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
