const ALLOWED = { fast: 256 * 1024, unknown: 64 * 1024, slow: 16 * 1024 };
const RESUME_BELOW = 8 * 1024;
/** A client that takes longer than this to catch up keeps its keys' echoes waiting too. */
const SLOW_MS = 500;

/** The output that a viewer has not yet shown. Past what it can soon catch up with, more is dropped. */
export class Backlog {
  #length = 0;
  #speed: keyof typeof ALLOWED = "unknown";
  #dropped: { since: number; length: number } | null = null;

  /** False if it is to be dropped. */
  admit(length: number): boolean {
    if (this.#length > ALLOWED[this.#speed]) this.#dropped ??= { since: performance.now(), length: 0 };
    if (this.#dropped) this.#dropped.length += length;
    else this.#length += length;
    return !this.#dropped;
  }

  /** What answers a key or a click may be long, and must be whole, as a copied text. */
  noteInput(): void {
    if (this.#speed === "unknown") this.#speed = "fast";
  }

  /** True if the viewer has now caught up, and lacks what was dropped. */
  acknowledge(length: number): boolean {
    this.#length = Math.max(0, this.#length - length);
    if (!this.#dropped || this.#length >= RESUME_BELOW) return false;
    // Output that ended by itself was one large screen, which must fit the next time.
    const isFlood = this.#dropped.length > ALLOWED.fast;
    const isSlow = this.#speed === "slow" || performance.now() - this.#dropped.since > SLOW_MS;
    this.#speed = isFlood && isSlow ? "slow" : "fast";
    this.#dropped = null;
    return true;
  }
}
