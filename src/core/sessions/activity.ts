import type { Turn } from "../../protocol/agents.ts";
import type { RunId } from "../../protocol/names.ts";
import type { StoredText } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import type { TmuxSession } from "../tmux/session.ts";

type Entry = {
  activeAt: number;
  /** tmux's times of the last output and the last key, when they were last taken in. */
  outputSeen: number;
  inputSeen: number;
  /** Typed into since the last turn, and whether the last key was Enter. */
  typed: false | "text" | "enter";
  /** Output until then is a program redrawing itself for our resize. */
  quietUntil: number;
  hasJob?: boolean;
};

type Stored = { wall: number; awake: number; entries: Record<string, Entry> };

/** A heartbeat that is this late was not delayed: the machine slept, or the clock was set. */
const GAP_MS = 120_000;
const REDRAW_MS = 2000;
const INTERRUPTS = ["\x1b", "\x03"];

/** Milliseconds since boot, which on Linux stand still while the machine is suspended. */
const awakeMs = () => Number(process.hrtime.bigint() / 1_000_000n);

/** The idle clocks: the last output, the last real input and the last time watched, whichever is latest. */
export class Activity {
  readonly #stored: StoredText;
  readonly #clock: Clock;
  readonly #entries: Map<RunId, Entry>;
  #beatAt: number;
  #saved = "";

  constructor(text: StoredText, clock: Clock) {
    this.#stored = text;
    this.#clock = clock;
    this.#beatAt = clock.now();
    const stored: Stored | null = JSON.parse(text.read() ?? "null");
    this.#entries = new Map(Object.entries(stored?.entries ?? {}) as [RunId, Entry][]);
    const suspendedMs =
      stored && awakeMs() > stored.awake ? clock.now() - stored.wall - (awakeMs() - stored.awake) : 0;
    if (Math.abs(suspendedMs) > GAP_MS) this.#shift(suspendedMs);
  }

  lastActiveAt(run: RunId): number | null {
    return this.#entries.get(run)?.activeAt ?? null;
  }

  typedSinceTurn(run: RunId): boolean {
    return Boolean(this.#entries.get(run)?.typed);
  }

  /** `others`: tmux clients that are not ours are attached, and their keys pass us by. */
  seeListed({ run, lastOutputAt, lastInputAt }: TmuxSession, others: boolean): void {
    const now = this.#clock.now();
    const entry = this.#entries.get(run);
    // tmux counts whole seconds, and its machine's clock need not be ours.
    const activeAt = (at: number) => Math.min(now, at + 999);
    const seen = { outputSeen: lastOutputAt, inputSeen: lastInputAt };
    if (!entry) {
      const latest = activeAt(Math.max(lastOutputAt, lastInputAt));
      this.#entries.set(run, { ...seen, typed: false, quietUntil: 0, activeAt: latest });
      return;
    }
    if (lastOutputAt !== entry.outputSeen && lastOutputAt > entry.quietUntil) {
      entry.activeAt =
        lastOutputAt < entry.outputSeen ? now : Math.max(entry.activeAt, activeAt(lastOutputAt));
    }
    if (others && lastInputAt !== entry.inputSeen) entry.typed = "enter";
    Object.assign(entry, seen);
  }

  /** The clock restarts when a job ends. */
  seeJob(run: RunId, hasJob: boolean): void {
    const entry = this.#entries.get(run);
    if (entry?.hasJob && !hasJob) this.touch(run);
    if (entry) entry.hasJob = hasJob;
  }

  /** Adoption gives a session a new run, and is no activity. */
  carryOver(from: RunId, to: RunId): void {
    const entry = this.#entries.get(from);
    if (entry) this.#entries.set(to, { ...entry, quietUntil: this.#clock.now() + REDRAW_MS });
  }

  touch(run: RunId): void {
    const entry = this.#entries.get(run);
    if (entry) entry.activeAt = this.#clock.now();
  }

  seeTyped(run: RunId, data: string): void {
    this.touch(run);
    const entry = this.#entries.get(run);
    if (entry && !INTERRUPTS.includes(data))
      entry.typed = data.endsWith("\r") && !data.endsWith("\x1b\r") ? "enter" : "text";
  }

  /**
   * A turn takes what was sent to it: a line, or the key that answers its question. A draft is still unsent
   * when a turn ends, or begins by itself as after a background job.
   */
  seeTurn(run: RunId, from: Turn, to: Turn): void {
    this.touch(run);
    const entry = this.#entries.get(run);
    const wasAnswered = from === "needs-you" && to === "working";
    if (entry && (wasAnswered || entry.typed === "enter")) entry.typed = false;
  }

  seeOwnResize(run: RunId): void {
    const entry = this.#entries.get(run);
    if (entry) entry.quietUntil = this.#clock.now() + REDRAW_MS;
  }

  /** Called every second or so, and before any judgement. Time that passed unseen does not count as idle. */
  heartbeat(): void {
    const gapMs = this.#clock.now() - this.#beatAt;
    this.#beatAt += gapMs;
    if (gapMs > GAP_MS || gapMs < 0) this.#shift(gapMs);
  }

  /** Keeps the clocks of the given runs for the next supervisor, and forgets the rest. */
  save(keep: (run: RunId) => boolean): void {
    for (const run of this.#entries.keys()) if (!keep(run)) this.#entries.delete(run);
    const text = JSON.stringify([...this.#entries]);
    if (text === this.#saved) return;
    this.#saved = text;
    const stored: Stored = {
      wall: this.#clock.now(),
      awake: awakeMs(),
      entries: Object.fromEntries(this.#entries),
    };
    this.#stored.write(JSON.stringify(stored));
  }

  #shift(ms: number): void {
    for (const entry of this.#entries.values())
      entry.activeAt = Math.min(this.#clock.now(), entry.activeAt + ms);
  }
}
