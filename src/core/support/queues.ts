import { setImmediate as nextTurn } from "node:timers/promises";
/** Work under one key runs in order. Different keys run side by side. */
export class KeyedQueue {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(work);
    const tail = result
      .catch(() => {})
      .then(() => {
        if (this.#tails.get(key) === tail) this.#tails.delete(key);
      });
    this.#tails.set(key, tail);
    return result;
  }
}

/**
 * Runs one read at a time for any number of callers. A caller only ever gets a read that began after
 * it asked, so everyone who asks during one read shares the next.
 */
export class SharedRead<Want, Result> {
  readonly #read: (wants: Want[]) => Promise<Result>;
  #last: Promise<unknown> = Promise.resolve();
  #next: { wants: Want[]; result: Promise<Result> } | null = null;

  constructor(read: (wants: Want[]) => Promise<Result>) {
    this.#read = read;
  }

  get(want: Want): Promise<Result> {
    if (!this.#next) {
      const wants: Want[] = [];
      const result = this.#last.then(async () => {
        await nextTurn();
        this.#next = null;
        return this.#read(wants);
      });
      this.#next = { wants, result };
      this.#last = result.catch(() => {});
    }
    this.#next.wants.push(want);
    return this.#next.result;
  }
}
