import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identities.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import { displayCommand } from "../accounting/mask.ts";
import { memoryOf } from "../accounting/totals.ts";
import { type Machine, stillRunning } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";

/**
 * Counts only what is verified to be gone. The memory is what those processes held just before, since
 * free memory shows only part of a gain at first, and moves for other reasons too.
 */
export async function tally(
  machine: Machine,
  measured: ProcessRow[],
  signalled: ProcessRow[],
): Promise<Pick<Receipt, "endedProcesses" | "freedBytes">> {
  const all = [...indexBy([...signalled, ...measured], identityKey).values()];
  const running = new Set(await stillRunning(machine, all));
  const isGone = (row: ProcessRow) => !running.has(row);
  return {
    endedProcesses: all.filter(isGone).map((row) => ({ pid: row.pid, command: displayCommand(row) })),
    freedBytes: memoryOf(measured.filter(isGone)),
  };
}

/** A person's own kill goes ahead on a full disk, so a write that fails becomes a warning. */
export function writeOrWarn<Result>(warnings: string[], write: () => Result): Result | null {
  try {
    return write();
  } catch (error) {
    const warning = `This ending could not be written down: ${reasonOf(error)}`;
    if (!warnings.includes(warning)) warnings.push(warning);
    return null;
  }
}
