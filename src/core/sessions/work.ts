import { setTimeout as delay } from "node:timers/promises";
import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { RunId } from "../../protocol/names.ts";
import { programOf } from "../accounting/programs.ts";
import { hasUsedCpu, hasWritten } from "../machine/efforts.ts";
import type { Effort, Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";

/** Long enough to see a program that writes once a second. */
const WINDOW_MS = 1200;
/** An earlier sample spares the wait. A much older one would count a server's rare heartbeat. */
const BASELINE_MS = 15_000;
const FINDING_MS = 30_000;
/** A job that waits on a timer or the network shows by the steps that it starts, long after it began itself. */
const RECENT_STEP_MS = 60_000;
const START_UP_MS = 3000;

type Sample = { at: number; efforts: Map<string, Effort> };

/** Finds the processes on one machine that are using CPU or writing, by two looks at their counters. */
export class Work {
  readonly #machine: Machine;
  readonly #baselines = new Map<RunId, Sample>();
  readonly #findings = new Map<RunId, { at: number; row: ProcessRow; text: string }>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** What a recent look found in a session, as a sentence, if that process is still among its rows. */
  lastFound(run: RunId, rows: ProcessRow[]): string | null {
    const found = this.#findings.get(run);
    return found && ageOf(found) < FINDING_MS && rows.some(({ pid }) => pid === found.row.pid)
      ? found.text
      : null;
  }

  /** With `sinceLastLook` it never waits, however long ago that was. */
  async look(sessions: Map<RunId, ProcessRow[]>, sinceLastLook: boolean): Promise<void> {
    const pids = [...sessions.values()].flat().map(({ pid }) => pid);
    for (const run of sessions.keys()) this.#findings.delete(run);
    if (pids.length === 0) return;
    let latest = await this.#sample(pids);
    const baselines = [...sessions].map(([run, rows]) => {
      const kept = this.#baselines.get(run);
      const baseline = kept && (sinceLastLook || ageOf(kept) < BASELINE_MS) ? kept : latest;
      this.#baselines.set(run, baseline);
      return { run, rows, baseline };
    });
    const waitMs = WINDOW_MS - Math.min(...baselines.map(({ baseline }) => ageOf(baseline)));
    if (waitMs > 0 && !sinceLastLook) latest = await delay(waitMs).then(() => this.#sample(pids));

    for (const { run, rows, baseline } of baselines) {
      const [found] = rows.flatMap((row) => findingOf(row, rows, baseline, latest) ?? []);
      if (!found) continue;
      this.#findings.set(run, found);
      this.#baselines.delete(run);
    }
    for (const kept of [this.#baselines, this.#findings])
      for (const [run, entry] of kept) if (ageOf(entry) > 10 * FINDING_MS) kept.delete(run);
  }

  async #sample(pids: number[]): Promise<Sample> {
    const efforts = indexBy(await this.#machine.efforts(pids), identityKey);
    return { at: performance.now(), efforts };
  }
}

const ageOf = ({ at }: { at: number }) => performance.now() - at;

const isRecentStep = ({ parentPid, startedAt }: ProcessRow, rows: ProcessRow[]) =>
  Date.now() - startedAt < RECENT_STEP_MS &&
  rows.some((parent) => parent.pid === parentPid && startedAt - parent.startedAt > START_UP_MS);

function findingOf(row: ProcessRow, rows: ProcessRow[], baseline: Sample, { at, efforts }: Sample) {
  const [before, after] = [baseline.efforts, efforts].map((each) => each.get(identityKey(row)));
  if (!after) return null;
  const doing =
    (hasUsedCpu(before, after, at - baseline.at) && "is using CPU") ||
    (hasWritten(before, after) && "is writing") ||
    (isRecentStep(row, rows) && "was started within the last minute");
  return doing
    ? { at, row, text: `It has work in hand: ${programOf(row)} (pid ${row.pid}) ${doing}.` }
    : null;
}
