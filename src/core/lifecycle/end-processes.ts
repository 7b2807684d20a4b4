import { indexBy } from "../../protocol/collections.ts";
import { withDescendants } from "../../protocol/family.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Receipt, Survivor } from "../../protocol/sessions.ts";
import type { Settings } from "../../protocol/settings.ts";
import { displayCommand } from "../accounting/mask.ts";
import { isInteractiveShell } from "../accounting/programs.ts";
import { memoryOf } from "../accounting/totals.ts";
import { hasUsedCpu, hasWritten } from "../machine/efforts.ts";
import { type Effort, type Machine, type SignalName, stillRunning } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Intent } from "../store/ledger.ts";
import { pollUntil } from "../support/clock.ts";

/** Past its grace, a process that has written nothing for this long is no longer waited for. */
const QUIET_MS = 2000;
const KILL_WAIT_MS = 2000;
const MAX_ROUNDS = 50;

export const survivor = (row: ProcessRow, why: string): Survivor => ({
  pid: row.pid,
  command: displayCommand(row),
  why,
});

export const leftAsStray = (row: ProcessRow, doubt: string): Survivor =>
  survivor(row, `${doubt} It was left as a stray, and goes only when it is named.`);

/** An ending that another supervisor began. `forks`: what its targets have started since may be ended too. */
export type Unsettled<Kind extends Intent> = { id: number; intent: Kind; forks: boolean };

/** Tells whether any of some processes has written since the last call. Where writes are not counted, CPU stands in. */
function watchWriting(machine: Machine) {
  let before = new Map<string, Effort>();
  return async (rows: ProcessRow[]): Promise<boolean> => {
    const efforts = await machine.efforts(rows.map(({ pid }) => pid));
    const earlier = before;
    before = indexBy(efforts, identityKey);
    return efforts.some((effort) => {
      const last = earlier.get(identityKey(effort));
      return hasWritten(last, effort) ?? hasUsedCpu(last, effort, QUIET_MS);
    });
  };
}

/**
 * Ends whatever `find` gives, and asks again until nothing new was forked. `find` reads a fresh process
 * table each time. Returns what was signalled, and what is still running with the reason.
 */
export async function endProcesses(
  machine: Machine,
  settings: Settings,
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
  const began = performance.now();
  const graceEnd = began + settings["kill.graceSeconds"] * 1000;
  const latestEnd = Math.max(graceEnd, began + settings["kill.writingGraceSeconds"] * 1000);
  const isWriting = watchWriting(machine);
  for (let deadline = graceEnd; targets.length > 0 && performance.now() < deadline; ) {
    // What a process forks once it was asked, and anything past the grace, is part of finishing, as a last `gzip` is.
    const finishing = withDescendants(targets, [...signalled.values()]);
    const unasked = targets.filter((row) => !finishing.has(row));
    if (performance.now() < graceEnd) {
      // A stopped process acts on nothing until it is continued. SIGHUP would end one before its SIGTERM handler ran.
      await send(unasked.filter(isInteractiveShell), "SIGHUP", "SIGTERM", "SIGCONT");
      await send(
        unasked.filter((row) => !isInteractiveShell(row)),
        "SIGTERM",
        "SIGCONT",
      );
    }
    const left = deadline - performance.now();
    const isOver = await pollUntil(allGone(targets), left > QUIET_MS * 1.5 ? left - QUIET_MS : left);
    targets = reachable(await find());
    if (!isOver && targets.length > 0 && (await isWriting(targets)))
      deadline = Math.min(latestEnd, Math.max(deadline, performance.now() + QUIET_MS));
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

/**
 * Follows the processes that were written down, and with `forks` also what is below them. One that was found
 * stays found after its parent has gone.
 */
export function following(written: ProcessIdentity[], forks: boolean): (rows: ProcessRow[]) => ProcessRow[] {
  const known = indexBy(written, identityKey);
  return (rows) => {
    if (forks) for (const row of withDescendants(rows, [...known.values()])) known.set(identityKey(row), row);
    return rows.filter((row) => known.has(identityKey(row)));
  };
}
