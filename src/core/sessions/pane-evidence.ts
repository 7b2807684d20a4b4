import type { ProcessState } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";

/** The last one repeats. Where no timer may go on reading the table, only new evidence ends that wait. */
const RETRY_MS = {
  polled: [5000, 10_000, 20_000, 40_000, 60_000],
  unpolled: [5000, 20_000, Number.MAX_SAFE_INTEGER],
};

/** What a table shows of a pane. `shellName` is null unless its own process is a plain shell. */
type Tabled = { shell: ProcessRow | undefined; shellName: string | null; leaderName: string | null };

/** Decides when one pane needs the process table. It holds no presence, and reads nothing itself. */
export class PaneEvidence {
  /** Only a table that began after this many reads were begun may speak for the pane. */
  since = 0;
  frontPid: number | null = null;
  #front: Pick<ProcessState, "name" | "frontGroupId"> | null = null;
  #leaderName: string | null = null;
  #title: string | null = null;
  #titleSpent = false;
  /** The pane's own process when it was last known to be a shell at its prompt. */
  #shellName: string | null = null;
  #dueAt = 0;
  #misses = 0;

  readonly #retryMs: number[];

  constructor(mayPoll: boolean) {
    this.#retryMs = mayPoll ? RETRY_MS.polled : RETRY_MS.unpolled;
  }

  isDue(now: number): boolean {
    return this.#dueAt <= now;
  }

  /** No table has answered since something happened. */
  get isRaised(): boolean {
    return this.#dueAt === 0;
  }

  /** Something happened that a table must explain. */
  raise(readsBegun: number): void {
    this.since = readsBegun;
    this.#dueAt = 0;
    this.#misses = 0;
  }

  /** `settled`: an agent is known and running, and nothing else in front could take its place. */
  seeFront(pane: ProcessState, leader: ProcessState | undefined, settled: boolean, readsBegun: number): void {
    const atPrompt = pane.frontGroupId === pane.pid && pane.name === this.#shellName;
    const isSame = pane.name === this.#front?.name && pane.frontGroupId === this.#front.frontGroupId;
    // A wrapper that becomes the agent keeps its group, and changes only its name.
    const leaderChanged = leader && this.#leaderName !== null && leader.name !== this.#leaderName;
    if (isSame && !leaderChanged) return;
    this.#leaderName = leader?.name ?? null;
    this.#front = pane;
    this.frontPid = pane.frontGroupId === pane.pid ? null : pane.frontGroupId;
    this.#titleSpent = false;
    if (!atPrompt && !settled) this.raise(readsBegun);
    else if (this.#dueAt > 0) this.#dueAt = Number.POSITIVE_INFINITY;
  }

  /** A program that animates its title gets one early look, not one a second. */
  seeTitle(title: string, readsBegun: number): void {
    const changed = this.#title !== null && title !== this.#title;
    this.#title = title;
    if (!changed || this.#titleSpent || !Number.isFinite(this.#dueAt)) return;
    this.#titleSpent = true;
    this.raise(readsBegun);
  }

  explain(): void {
    this.#dueAt = Number.POSITIVE_INFINITY;
  }

  /** A table has answered. After a miss the same evidence waits longer each time. */
  answer(outcome: "explained" | "miss", { shell, shellName, leaderName }: Tabled, now: number): void {
    // It has seen something else in front, so the return of what the last look saw is a change too.
    if (shell && shell.frontGroupId !== this.#front?.frontGroupId) this.#front = null;
    this.#leaderName = leaderName;
    this.#shellName = shellName;
    if (outcome === "explained") this.explain();
    else if (this.isDue(now)) this.#dueAt = now + Math.max(...this.#retryMs.slice(0, ++this.#misses));
  }
}
