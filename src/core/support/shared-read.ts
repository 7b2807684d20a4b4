import { setImmediate as nextTurn } from "node:timers/promises";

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
