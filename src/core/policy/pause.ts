import type { Group } from "../accounting/membership.ts";
import { isInteractiveShell } from "../accounting/programs.ts";
import type { ProcessRow } from "../machine/snapshot.ts";

/**
 * What a pause does besides, if anything. A shell sees a command of its own stop, and the shell cannot be
 * stopped first, since tmux would continue it.
 */
export function pauseTerms({ members }: Group, row: ProcessRow): string | null {
  const parent = members.find((member) => member.row.pid === row.parentPid)?.row;
  const isAwaited =
    parent &&
    isInteractiveShell(parent) &&
    row.groupId !== parent.groupId &&
    row.groupId === row.frontGroupId;
  return isAwaited
    ? "Its shell takes a pause as it does Ctrl+Z: it runs the rest of that command line at once. Once continued, the process is in the background until you type fg there."
    : null;
}
