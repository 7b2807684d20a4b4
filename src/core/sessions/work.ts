import { setTimeout as delay } from "node:timers/promises";
import { indexBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { RunId } from "../../protocol/names.ts";
import { START_UP_MS } from "../accounting/helpers.ts";
import { isInteractiveShell, programOf } from "../accounting/programs.ts";
import { hasUsedCpu, hasWritten } from "../machine/efforts.ts";
import { isEditingLine } from "../machine/line-editor.ts";
import type { Effort, Machine } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";

/** Long enough to see a program that writes once a second. */
const WINDOW_MS = 1200;
/** An earlier sample spares the wait. A much older one would count a server's rare heartbeat. */
const BASELINE_MS = 15_000;
const FINDING_MS = 30_000;
/** A job that waits on a timer or the network shows by the steps that it starts, long after it began itself. */
const RECENT_STEP_MS = 60_000;

/** What in a session may be at work, and which of that is known to be a helper. */
export type Suspects = { rows: ProcessRow[]; helpers: ReadonlySet<ProcessRow> };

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
  async look(sessions: Map<RunId, Suspects>, sinceLastLook: boolean): Promise<void> {
    const pids = [...sessions.values()].flatMap(({ rows }) => rows.map(({ pid }) => pid));
    for (const run of sessions.keys()) this.#findings.delete(run);
    if (pids.length === 0) return;
    let latest = await this.#sample(pids);
    const baselines = [...sessions].map(([run, suspects]) => {
      const kept = this.#baselines.get(run);
      const baseline = kept && (sinceLastLook || ageOf(kept) < BASELINE_MS) ? kept : latest;
      this.#baselines.set(run, baseline);
      return { run, suspects, baseline };
    });
    const waitMs = WINDOW_MS - Math.min(...baselines.map(({ baseline }) => ageOf(baseline)));
    if (waitMs > 0 && !sinceLastLook) latest = await delay(waitMs).then(() => this.#sample(pids));

    for (const { run, suspects, baseline } of baselines) {
      const findings = suspects.rows.flatMap((row) => findingOf(row, suspects, baseline, latest) ?? []);
      const areDrawing = await Promise.all(findings.map(({ row }) => this.#isAtPrompt(row)));
      const found = findings.find((_, index) => !areDrawing[index]);
      if (!found) continue;
      this.#findings.set(run, found);
      this.#baselines.delete(run);
    }
    for (const kept of [this.#baselines, this.#findings])
      for (const [run, entry] of kept) if (ageOf(entry) > 10 * FINDING_MS) kept.delete(run);
  }

  /** A shell draws its prompt again whenever its terminal is resized, and some do so every second. */
  async #isAtPrompt(row: ProcessRow): Promise<boolean> {
    const hasTerminal = isInteractiveShell(row) && row.pid === row.frontGroupId;
    return hasTerminal && isEditingLine(this.#machine, row.pid).catch(() => false);
  }

  async #sample(pids: number[]): Promise<Sample> {
    const efforts = indexBy(await this.#machine.efforts(pids), identityKey);
    return { at: performance.now(), efforts };
  }
}

const ageOf = ({ at }: { at: number }) => performance.now() - at;

/** A watchdog may be a loop around `sleep`. */
function isRecentStep(row: ProcessRow, { rows, helpers }: Suspects): boolean {
  const parent = rows.find(({ pid }) => pid === row.parentPid);
  if (!parent || Date.now() - row.startedAt >= RECENT_STEP_MS) return false;
  const isOfHelper = helpers.has(parent) ? row.name === "sleep" : helpers.has(row);
  return !isOfHelper && row.startedAt - parent.startedAt > START_UP_MS;
}

function findingOf(row: ProcessRow, suspects: Suspects, baseline: Sample, { at, efforts }: Sample) {
  const [before, after] = [baseline.efforts, efforts].map((each) => each.get(identityKey(row)));
  if (!after) return null;
  const doing =
    (hasUsedCpu(before, after, at - baseline.at) && "is using CPU") ||
    (hasWritten(before, after, suspects.helpers.has(row)) && "is writing") ||
    (isRecentStep(row, suspects) && "was started within the last minute");
  return doing
    ? { at, row, text: `It has work in hand: ${programOf(row)} (pid ${row.pid}) ${doing}.` }
    : null;
}
