import { isDeepStrictEqual } from "node:util";
import type { ProcessRow } from "../machine/snapshot.ts";
import { isLauncher } from "../tmux/launcher.ts";
import { isInteractiveShell } from "./programs.ts";

/** How long a shell's profile may take on a busy machine. */
export const PROFILE_MS = 10_000;

export const isForkOf = (parent: ProcessRow, row: ProcessRow): boolean =>
  isDeepStrictEqual(parent.argv, row.argv);

/**
 * The process that has the terminal which a person types into. That is the pane's own, unless a profile has put a wrapper
 * in its place that runs the shell on a terminal of its own.
 */
export function shellOf(rows: ProcessRow[], panePid: number): ProcessRow | undefined {
  const root = rows.find(({ pid }) => pid === panePid);
  if (!root?.markers?.run || root.frontGroupId !== root.groupId || isLauncher(root.argv)) return root;
  const tree = new Set([root]);
  for (const parent of tree)
    for (const row of rows) {
      if (row.parentPid !== parent.pid || row.startedAt - root.startedAt > PROFILE_MS || isForkOf(root, row))
        continue;
      const isElsewhere = row.frontGroupId !== null && row.frontGroupId !== root.frontGroupId;
      if (isElsewhere && (isInteractiveShell(row) || isLauncher(row.argv))) return row;
      tree.add(row);
    }
  return root;
}
