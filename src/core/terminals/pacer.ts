const BATCH_MS = 50;
/** More than this in one batch's time is a flood. */
const FLOOD_LENGTH = 6 * 1024;
/** For this long after a key or a click, output may be its answer, and is never held. */
const ANSWER_MS = 500;

/**
 * Passes output on at once, but a flood in batches: sent as it comes, it would have its window parse and
 * paint in every frame, and the terminal beside it would wait.
 */
export class Pacer {
  readonly #send: (data: string) => void;
  #held = "";
  #timer: NodeJS.Timeout | null = null;
  #inputAt = Number.NEGATIVE_INFINITY;
  #period = { began: 0, length: 0 };

  constructor(send: (data: string) => void) {
    this.#send = send;
  }

  output(data: string): void {
    if (this.#timer) {
      this.#held += data;
      return;
    }
    this.#send(data);
    const now = performance.now();
    if (now - this.#period.began > BATCH_MS) this.#period = { began: now, length: 0 };
    this.#period.length += data.length;
    if (this.#period.length > FLOOD_LENGTH && now - this.#inputAt > ANSWER_MS) this.#holdBatch();
  }

  noteInput(): void {
    this.#inputAt = performance.now();
    this.flush();
  }

  flush(): void {
    if (this.#timer) clearTimeout(this.#timer);
    const held = this.#held;
    [this.#timer, this.#held] = [null, ""];
    if (held !== "") this.#send(held);
  }

  #holdBatch(): void {
    this.#timer = setTimeout(() => {
      const stillFlooding = this.#held.length > FLOOD_LENGTH / 2;
      this.flush();
      if (stillFlooding) this.#holdBatch();
    }, BATCH_MS);
  }
}
