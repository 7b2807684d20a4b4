const SMALLEST_BYTES = 4 * 1024;
/** How much longer than the fastest a piece took, which is about how long a key waits behind it. */
const DELAY_MS = { growBelow: 100, shrinkAbove: 250 };

/** The size of a transfer's next piece: large enough to fill a link, and so small that nothing waits long behind it. */
export class Pace {
  bytes = SMALLEST_BYTES;
  readonly #largest: number;
  #fastestMs = Number.POSITIVE_INFINITY;

  constructor(largest: number) {
    this.#largest = largest;
  }

  /** `arrival` settles when a piece that has just left is known to be there. */
  async time<Result>(arrival: Promise<Result>): Promise<Result> {
    const [began, bytes] = [performance.now(), this.bytes];
    const result = await arrival;
    const tookMs = performance.now() - began;
    this.#fastestMs = Math.min(this.#fastestMs, tookMs);
    const delayMs = tookMs - this.#fastestMs;
    if (delayMs < DELAY_MS.growBelow) this.bytes = Math.min(this.#largest, bytes * 2);
    else if (delayMs > DELAY_MS.shrinkAbove) this.bytes = Math.max(SMALLEST_BYTES, bytes / 2);
    return result;
  }
}
