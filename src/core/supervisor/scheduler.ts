import type { Clock } from "../support/clock.ts";

/** A task gets at most a fifth of the time, so one that has become slow backs off by itself. */
const REST_PER_WORK = 4;

/** Every timer of the supervisor. A task never overlaps itself, and one that fails runs again. */
export class Scheduler {
  readonly #clock: Clock;
  readonly #report: (task: string, error: unknown) => void;
  readonly #cancels = new Map<string, () => void>();
  #stopped = false;

  constructor(clock: Clock, report: (task: string, error: unknown) => void) {
    this.#clock = clock;
    this.#report = report;
  }

  every(name: string, intervalMs: number, task: () => unknown, firstMs = intervalMs): void {
    const run = async () => {
      const began = this.#clock.now();
      try {
        await task();
      } catch (error) {
        if (!this.#stopped) this.#report(name, error);
      }
      // Capped, because a laptop that slept in the middle of a task makes it look hours long.
      const restMs = Math.min((this.#clock.now() - began) * REST_PER_WORK, intervalMs * 20);
      if (!this.#stopped) this.#cancels.set(name, this.#clock.after(Math.max(intervalMs, restMs), run));
    };
    this.#cancels.set(name, this.#clock.after(firstMs, run));
  }

  once(name: string, afterMs: number, task: () => Promise<unknown>): void {
    const run = () => void task().catch((error) => this.#stopped || this.#report(name, error));
    this.#cancels.set(name, this.#clock.after(afterMs, run));
  }

  stop(): void {
    this.#stopped = true;
    for (const cancel of this.#cancels.values()) cancel();
  }
}
