import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Receipt, Survivor } from "../../protocol/sessions.ts";
import { displayCommand } from "../accounting/mask.ts";
import { memoryOf } from "../accounting/totals.ts";
import { type Machine, type SignalName, stillRunning } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { pollUntil } from "../support/clock.ts";

const GRACE_MS = 3000;
const KILL_WAIT_MS = 2000;
const MAX_ROUNDS = 50;

export const survivor = (row: ProcessRow, why: string): Survivor => ({
  pid: row.pid,
  command: displayCommand(row),
  why,
});

/**
 * Ends whatever `find` gives, and asks again until nothing new was forked. `find` reads a fresh process
 * table each time. Returns what was signalled, and what is still running with the reason.
 */
export async function endProcesses(
  machine: Machine,
  find: () => Promise<ProcessRow[]>,
): Promise<{ signalled: ProcessRow[]; survivors: Survivor[] }> {
  const signalled = new Map<string, ProcessRow>();
  const givenUp = new Map<string, Survivor>();
  const giveUp = (row: ProcessRow, why: string) => givenUp.set(identityKey(row), survivor(row, why));
  const reachable = (rows: ProcessRow[]) => rows.filter((row) => !givenUp.has(identityKey(row)));
  const allGone = (rows: ProcessRow[]) => async () =>
    (await stillRunning(machine, reachable(rows))).length === 0;

  async function send(rows: ProcessRow[], ...signals: SignalName[]) {
    if (rows.length === 0) return;
    const outcomes = await machine.signal(rows, signals);
    rows.forEach((row, index) => {
      if (outcomes[index] === "denied") giveUp(row, "It runs as another user, so it cannot be signalled.");
      else signalled.set(identityKey(row), row);
    });
  }

  let targets = await find();
  const deadline = performance.now() + GRACE_MS;
  while (targets.length > 0 && performance.now() < deadline) {
    // A stopped process acts on nothing until it is continued.
    await send(
      targets.filter((row) => !signalled.has(identityKey(row))),
      "SIGHUP",
      "SIGTERM",
      "SIGCONT",
    );
    await pollUntil(allGone(targets), deadline - performance.now());
    targets = reachable(await find());
  }

  for (let round = 0; targets.length > 0 && round < MAX_ROUNDS; round++) {
    // Stopped first, so that a child forked meanwhile still has its parent to be found by.
    await send(targets, "SIGSTOP");
    const frozen = new Map(targets.map((row) => [identityKey(row), row]));
    try {
      for (const row of await find()) frozen.set(identityKey(row), row);
    } finally {
      await send(reachable([...frozen.values()]), "SIGKILL");
    }
    if (!(await pollUntil(allGone([...frozen.values()]), KILL_WAIT_MS))) {
      for (const row of await stillRunning(machine, reachable([...frozen.values()]))) {
        giveUp(row, "It did not end on SIGKILL. It is probably waiting for a disk or a network mount.");
      }
    }
    targets = reachable(await find());
  }
  for (const row of targets) giveUp(row, "New processes appeared as fast as they were ended.");

  return { signalled: [...signalled.values()], survivors: [...givenUp.values()] };
}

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
