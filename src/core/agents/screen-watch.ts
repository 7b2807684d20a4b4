import type { Integration, Sight } from "./agent.ts";
import { lettersOf, parseScreen, textOf } from "./screen.ts";

/** tmux counts whole seconds, and an agent draws a moment after it has told of a change. */
const SETTLE_MS = 1500;
/** One that is starting gives no sign when a dialog comes up. */
export const STARTING_MS = 45_000;
const SAMPLE = 60;
/** Fewer letters, as of "OK", may stand anywhere on a screen. */
const TELLING = 12;

/** What one agent's screen showed last, and when that is worth another look. */
export class ScreenWatch {
  sight: Sight | null = null;
  /** As it last showed. A dialog or a turn may hide it, and changes nothing. */
  mode: string | null = null;
  /** It has been seen at its prompt. */
  wasUnderstood = false;
  /** It has been seen to load, so a prompt that it shows now has come after that. */
  wasSeenLoading = false;
  /** Counts the changes of what it shows. */
  edition = 0;
  readonly #read: Integration["readScreen"];
  readonly #foundAt = Date.now();
  #captured = "";
  #lookedAt = 0;
  #toldAt = 0;
  #shownSince = Date.now();

  constructor(read: Integration["readScreen"]) {
    this.#read = read;
  }

  /** How long it has shown the same. */
  get stillMs(): number {
    return Math.max(0, this.#lookedAt - this.#shownSince);
  }

  /** What it showed until its agent began another turn, such as a profile's greeting, is no stillness of that turn. */
  countAfresh(): void {
    this.#shownSince = Date.now();
  }

  showsEndOf(text: string): boolean {
    const end = lettersOf(text).slice(-SAMPLE);
    return end.length >= TELLING && lettersOf(textOf(parseScreen(this.#captured))).includes(end);
  }

  expectChange(): void {
    this.#toldAt = Date.now();
  }

  isDue(lastOutputAt: number, isSilent: boolean): boolean {
    if (!this.#read) return false;
    const isStarting = this.sight ? this.sight.shows === "its start" : isSilent && !this.wasUnderstood;
    if (isStarting && Date.now() - this.#foundAt < STARTING_MS) return true;
    return this.#lookedAt < Math.max(this.#toldAt, Math.min(lastOutputAt, Date.now())) + SETTLE_MS;
  }

  /** `at` is when the look began. Null is a look that failed. */
  see(captured: string | null, at: number): void {
    if (at < this.#lookedAt) return;
    if (captured !== null) this.#lookedAt = at;
    if (captured === this.#captured) return;
    this.#captured = captured ?? "";
    this.#shownSince = at;
    this.edition++;
    this.sight = this.#read?.(parseScreen(this.#captured)) ?? null;
    const isAtPrompt = this.sight?.shows === "an empty prompt" || this.sight?.shows === "a draft";
    this.wasUnderstood ||= isAtPrompt;
    this.wasSeenLoading ||= this.sight?.shows === "its start";
    if (isAtPrompt || !this.sight) this.mode = this.sight?.mode ?? null;
  }
}
