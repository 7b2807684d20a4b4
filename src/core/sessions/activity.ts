import type { Turn } from "../../protocol/agents.ts";
import type { RunId } from "../../protocol/names.ts";
import type { StoredText } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import type { TmuxSession, Typing } from "../tmux/session.ts";
import { typingOf } from "../tmux/visits.ts";

export type SleepFailure = { at: number; count: number; reason: string };

type Entry = {
  activeAt: number;
  attendedAt?: number;
  /** tmux's time of the last output, when it was last taken in. */
  outputSeen: number;
  /** tmux's time of the last key that is accounted for: it came through us, or a turn has taken it. */
  inputSeen: number;
  /** Typed into since the last turn, and whether the last key was Enter. */
  typed: false | Typing | "visitor's text" | "visitor's enter";
  typingSeen?: string | undefined;
  failure?: SleepFailure;
  /** Output until then is a program redrawing itself for our resize. */
  quietUntil: number;
  hasJob?: boolean;
};

/**
 * Whose keys a listing's time can tell of. `others`: clients that are not ours are attached, and their keys pass us by.
 * `unsettled`: one of ours is coming or going, and cannot be told from another's.
 */
export type Clients = "ours" | "others" | "unsettled";

type Stored = { wall: number; awake: number; entries: Record<string, Entry> };

/** A heartbeat that is this late was not delayed: the machine slept, or the clock was set. */
const GAP_MS = 120_000;
/** tmux counts whole seconds, and a note is made a moment after its key. */
const SECOND_MS = 1000;
const REDRAW_MS = 2000;
/** A listing can be shown this long after tmux made it, and a key can take this long to arrive. */
const IN_FLIGHT_MS = 2000;

/** Milliseconds since boot, which on Linux stand still while the machine is suspended. */
const awakeMs = () => Number(process.hrtime.bigint() / 1_000_000n);

/** The idle clocks: the last output, the last real input and the last time watched, whichever is latest. */
export class Activity {
  readonly #stored: StoredText;
  readonly #clock: Clock;
  readonly #entries: Map<RunId, Entry>;
  /** By run, since its last listing: whether our own clients have sent anything, or a turn has taken what was typed. */
  readonly #explained = new Map<RunId, { by: "us" | "a turn"; at: number }>();
  /** By run: the time of a key that is taken for our own attach, until a settled listing can tell. */
  readonly #excused = new Map<RunId, number>();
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

  attendedAt(run: RunId): number | null {
    return this.#entries.get(run)?.attendedAt ?? null;
  }

  /** Any key that tmux has had from another client may be part of a draft, unless a prompt has followed it. */
  typedSinceTurn({ run, lastKeyAt, typing }: TmuxSession, promptedAt: number | null): boolean {
    const entry = this.#entries.get(run);
    if (!entry) return false;
    if (this.#isUnaccounted(run, entry, lastKeyAt)) return lastKeyAt > (promptedAt ?? 0);
    // Enter also picks a completion, so it counts as sent only on the agent's word.
    const enteredAt =
      entry.typed === "visitor's enter" ? typing?.at : entry.typed === "enter" ? lastKeyAt : undefined;
    return Boolean(entry.typed) && !(enteredAt !== undefined && enteredAt - SECOND_MS <= (promptedAt ?? 0));
  }

  #isUnaccounted(run: RunId, { inputSeen }: Entry, keyAt: number): boolean {
    return keyAt > Math.max(inputSeen, this.#excused.get(run) ?? 0);
  }

  lastFailure(run: RunId): SleepFailure | null {
    return this.#entries.get(run)?.failure ?? null;
  }

  seeFailedSleep(run: RunId, reason: string): void {
    const entry = this.#entries.get(run);
    if (entry) entry.failure = { at: this.#clock.now(), count: (entry.failure?.count ?? 0) + 1, reason };
  }

  seeListed(session: TmuxSession, clients: Clients): void {
    const { run, lastOutputAt, lastInputAt, createdAt } = session;
    const now = this.#now();
    // tmux counts whole seconds, and its machine's clock need not be ours.
    const activeAt = (at: number) => Math.min(now, at + 999);
    const entry = this.#entries.get(run) ?? {
      outputSeen: lastOutputAt,
      inputSeen: createdAt,
      typed: false,
      quietUntil: 0,
      activeAt: activeAt(Math.max(lastOutputAt, lastInputAt)),
    };
    this.#entries.set(run, entry);
    if (lastOutputAt !== entry.outputSeen && lastOutputAt > entry.quietUntil) {
      entry.activeAt =
        lastOutputAt < entry.outputSeen ? now : Math.max(entry.activeAt, activeAt(lastOutputAt));
    }
    entry.outputSeen = lastOutputAt;
    this.#seeKeys(entry, session, clients);
  }

  #seeKeys(entry: Entry, { run, lastKeyAt, typing }: TmuxSession, clients: Clients): void {
    const explained = this.#explained.get(run);
    const wasSent = explained?.by === "a turn";
    this.#excused.delete(run);
    if (explained?.by === "us" && clients === "unsettled") {
      this.#excused.set(run, lastKeyAt);
      explained.at = performance.now();
    }
    if (wasSent && lastKeyAt > entry.inputSeen) entry.typed = false;
    if (wasSent || (explained && clients === "ours")) entry.inputSeen = lastKeyAt;
    if (wasSent || performance.now() - (explained?.at ?? 0) > IN_FLIGHT_MS) this.#explained.delete(run);

    if (!typing || typing.id === entry.typingSeen) return;
    entry.typingSeen = typing.id;
    // A note may be listed late, after a new draft has been typed in a window.
    const hasLaterDraft = (entry.typed === "text" || entry.typed === "backslash") && lastKeyAt > typing.at;
    if (typing.last === "text" || typing.last === "backslash") {
      entry.typed = "visitor's text";
      entry.inputSeen = lastKeyAt;
    } else if (!hasLaterDraft) {
      entry.typed = typing.last === "enter" && !wasSent && "visitor's enter";
    }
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
    const [now, entry] = [this.#now(), this.#entries.get(run)];
    if (entry) entry.activeAt = now;
  }

  /** A person watches it, types into it or has woken it. */
  attend(run: RunId): void {
    this.touch(run);
    const entry = this.#entries.get(run);
    if (entry) entry.attendedAt = entry.activeAt;
  }

  seeTyped(run: RunId, data: string): void {
    this.attend(run);
    const entry = this.#entries.get(run);
    if (entry) entry.typed = typingOf(data, entry.typed === "backslash") ?? entry.typed;
  }

  /** One of our own clients is about to attach, or has sent anything at all. Another's key before that must not be hidden by it. */
  seeOwnInput(session: TmuxSession | null, run: RunId, promptedAt: number | null): void {
    const entry = this.#entries.get(run);
    if (entry && session && this.#isUnaccounted(run, entry, session.lastKeyAt)) {
      entry.typed = this.typedSinceTurn(session, promptedAt) && "text";
      entry.inputSeen = session.lastKeyAt;
    }
    this.#explained.set(run, { by: "us", at: performance.now() });
  }

  /**
   * A turn takes what was sent to it: a line, or the key that answers its question. A draft is still unsent
   * when a turn ends, or begins by itself as after a background job.
   */
  seeTurn(run: RunId, from: Turn, to: Turn, tellsPrompts: boolean): void {
    this.touch(run);
    const entry = this.#entries.get(run);
    const wasAnswered = from === "needs-you" && to === "working";
    if (entry && (wasAnswered || entry.typed === "enter" || entry.typed === "visitor's enter"))
      entry.typed = false;
    const hasBegun = from === "idle" && !tellsPrompts;
    if (wasAnswered || hasBegun) this.#explained.set(run, { by: "a turn", at: performance.now() });
  }

  awaitsListing(run: RunId): boolean {
    return this.#explained.get(run)?.by === "a turn";
  }

  /** What an agent prints because we ask it something is no activity either. */
  async unheard<Result>(run: RunId, longestMs: number, work: () => Promise<Result>): Promise<Result> {
    const entry = this.#entries.get(run);
    if (entry) entry.quietUntil = this.#clock.now() + longestMs;
    return work().finally(() => this.seeOwnResize(run));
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
    for (const run of this.#entries.keys())
      if (!keep(run)) for (const kept of [this.#entries, this.#explained, this.#excused]) kept.delete(run);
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

  /** A clock that was set back is taken in first, or what is noted now would later be shifted back once more. */
  #now(): number {
    if (this.#clock.now() < this.#beatAt) this.heartbeat();
    return this.#clock.now();
  }

  #shift(ms: number): void {
    for (const entry of this.#entries.values()) {
      entry.activeAt = Math.min(this.#clock.now(), entry.activeAt + ms);
      entry.attendedAt &&= Math.min(this.#clock.now(), entry.attendedAt + ms);
    }
  }
}
