import type { Clock } from "../support/clock.ts";

/** A task gets at most a fifth of the time, so one that has become slow backs off by itself. */
const REST_PER_WORK = 4;

type Run = () => Promise<void>;

/** Every timer of the supervisor. A task never overlaps itself, and one that fails runs again. */
export class Scheduler {
  readonly #clock: Clock;
  readonly #report: (task: string, error: unknown) => void;
  readonly #cancels = new Map<string, () => void>();
  readonly #chores = new Map<string, { dueAt: number; run: Run }>();
  #stopped = false;

  constructor(clock: Clock, report: (task: string, error: unknown) => void) {
    this.#clock = clock;
    this.#report = report;
  }

  every(name: string, intervalMs: number, task: () => unknown, firstMs = intervalMs): void {
    this.#repeat(name, intervalMs, task, (run, afterMs = firstMs) => this.#wake(name, afterMs, run));
  }

  /** The quickest task, which takes along the chores that would fall due before its next run. */
  beat(name: string, intervalMs: number, task: () => unknown): void {
    const dueChores = () =>
      [...this.#chores.values()].filter(({ dueAt }) => dueAt < this.#clock.now() + intervalMs);
    this.#repeat(name, intervalMs, task, (run, afterMs = intervalMs) =>
      this.#wake(name, afterMs, () => Promise.all([run(), ...dueChores().map((chore) => chore.run())])),
    );
  }

  /** For a task that costs less than waking up for it does. It runs a little early, on a beat, or else in time. */
  chore(name: string, intervalMs: number, task: () => unknown): void {
    this.#repeat(name, intervalMs, task, (work, afterMs = intervalMs) => {
      const run = async () => {
        this.#cancels.get(name)?.();
        if (this.#chores.delete(name) && !this.#stopped) await work();
      };
      this.#chores.set(name, { dueAt: this.#clock.now() + afterMs, run });
      this.#wake(name, afterMs, run);
    });
  }

  once(name: string, afterMs: number, task: () => Promise<unknown>): void {
    const run = () => void task().catch((error) => this.#stopped || this.#report(name, error));
    this.#wake(name, afterMs, run);
  }

  stop(): void {
    this.#stopped = true;
    for (const cancel of this.#cancels.values()) cancel();
  }

  #wake(name: string, afterMs: number, run: () => unknown): void {
    this.#cancels.set(name, this.#clock.after(afterMs, run));
  }

  /** `plan` is given no time for the first run. */
  #repeat(
    name: string,
    intervalMs: number,
    task: () => unknown,
    plan: (run: Run, afterMs?: number) => void,
  ): void {
    const run = async () => {
      const began = this.#clock.now();
      try {
        await task();
      } catch (error) {
        if (!this.#stopped) this.#report(name, error);
      }
      // Capped, because a laptop that slept in the middle of a task makes it look hours long.
      const restMs = Math.min((this.#clock.now() - began) * REST_PER_WORK, intervalMs * 20);
      if (!this.#stopped) plan(run, Math.max(intervalMs, restMs));
    };
    plan(run);
  }
}
