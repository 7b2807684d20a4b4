import type { Turn } from "../../protocol/agents.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import type { Database } from "../store/sqlite.ts";
import type { Clock } from "../support/clock.ts";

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
  readonly #database: Database;
  readonly #clock: Clock;
  readonly #entries: Map<string, Entry>;
  #beatAt: number;
  #saved = "";

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
    this.#beatAt = clock.now();
    const text = database.prepare<[], string>("SELECT value FROM meta WHERE key = 'activity'").pluck().get();
    const stored: Stored | null = text ? JSON.parse(text) : null;
    this.#entries = new Map(Object.entries(stored?.entries ?? {}));
    const suspendedMs =
      stored && awakeMs() > stored.awake ? clock.now() - stored.wall - (awakeMs() - stored.awake) : 0;
    if (Math.abs(suspendedMs) > GAP_MS) this.#shift(suspendedMs);
  }

  lastActiveAt(life: string): number | null {
    return this.#entries.get(life)?.activeAt ?? null;
  }

  typedSinceTurn(life: string): boolean {
    return Boolean(this.#entries.get(life)?.typed);
  }

  /** `others`: tmux clients that are not ours are attached, and their keys pass us by. */
  seeListed({ life, lastOutputAt, lastInputAt }: TmuxSession, others: boolean): void {
    const now = this.#clock.now();
    const entry = this.#entries.get(life);
    // tmux counts whole seconds, and its machine's clock need not be ours.
    const activeAt = (at: number) => Math.min(now, at + 999);
    if (!entry) {
      const fresh = {
        outputSeen: lastOutputAt,
        inputSeen: lastInputAt,
        typed: false,
        quietUntil: 0,
      } as const;
      this.#entries.set(life, { ...fresh, activeAt: activeAt(Math.max(lastOutputAt, lastInputAt)) });
      return;
    }
    if (lastOutputAt !== entry.outputSeen && lastOutputAt > entry.quietUntil) {
      entry.activeAt =
        lastOutputAt < entry.outputSeen ? now : Math.max(entry.activeAt, activeAt(lastOutputAt));
    }
    if (others && lastInputAt !== entry.inputSeen) entry.typed = "enter";
    Object.assign(entry, { outputSeen: lastOutputAt, inputSeen: lastInputAt });
  }

  /** The clock restarts when a job ends. */
  seeJob(life: string, hasJob: boolean): void {
    const entry = this.#entries.get(life);
    if (entry?.hasJob && !hasJob) this.touch(life);
    if (entry) entry.hasJob = hasJob;
  }

  /** Adoption gives a session a new run, and is no activity. */
  carryOver(from: string, to: string): void {
    const entry = this.#entries.get(from);
    if (entry) this.#entries.set(to, { ...entry, quietUntil: this.#clock.now() + REDRAW_MS });
  }

  touch(life: string): void {
    const entry = this.#entries.get(life);
    if (entry) entry.activeAt = this.#clock.now();
  }

  seeTyped(life: string, data: string): void {
    this.touch(life);
    const entry = this.#entries.get(life);
    if (entry && !INTERRUPTS.includes(data))
      entry.typed = data.endsWith("\r") && !data.endsWith("\x1b\r") ? "enter" : "text";
  }

  /**
   * A turn takes what was sent to it: a line, or the key that answers its question. A draft is still unsent
   * when a turn ends, or begins by itself as after a background job.
   */
  seeTurn(life: string, from: Turn, to: Turn): void {
    this.touch(life);
    const entry = this.#entries.get(life);
    const wasAnswered = from === "needs-you" && to === "working";
    if (entry && (wasAnswered || entry.typed === "enter")) entry.typed = false;
  }

  seeOwnResize(life: string): void {
    const entry = this.#entries.get(life);
    if (entry) entry.quietUntil = this.#clock.now() + REDRAW_MS;
  }

  /** Called every second or so, and before any judgement. Time that passed unseen does not count as idle. */
  heartbeat(): void {
    const gapMs = this.#clock.now() - this.#beatAt;
    this.#beatAt += gapMs;
    if (gapMs > GAP_MS || gapMs < 0) this.#shift(gapMs);
  }

  /** Keeps the clocks of the given lives for the next supervisor, and forgets the rest. */
  save(keep: (life: string) => boolean): void {
    for (const life of this.#entries.keys()) if (!keep(life)) this.#entries.delete(life);
    const text = JSON.stringify([...this.#entries]);
    if (text === this.#saved) return;
    this.#saved = text;
    const stored: Stored = {
      wall: this.#clock.now(),
      awake: awakeMs(),
      entries: Object.fromEntries(this.#entries),
    };
    this.#database.prepare("INSERT OR REPLACE INTO meta VALUES ('activity', ?)").run(JSON.stringify(stored));
  }

  #shift(ms: number): void {
    for (const entry of this.#entries.values())
      entry.activeAt = Math.min(this.#clock.now(), entry.activeAt + ms);
  }
}
