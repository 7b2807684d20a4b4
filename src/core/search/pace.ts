import { cpus } from "node:os";

const WINDOW_MS = 100;
/** With less of one core idle than this, the terminals are waiting for a turn too. */
const LEAST_IDLE_CORES = 0.25;
const REST_PER_WORK = 12;
const LONGEST_REST_MS = 3000;

const idleMs = () => cpus().reduce((sum, { times }) => sum + times.idle, 0);

/** Work that nobody waits for gives way on a busy machine. A thread's priority could not be raised again for an answer. */
export class Pace {
  #since = { at: performance.now(), idleMs: idleMs() };
  #workedMs = 0;

  /** How long to rest after a step that took so long. */
  restAfter(stepMs: number): number {
    this.#workedMs += stepMs;
    if (this.#workedMs < WINDOW_MS) return 0;
    const [before, workedMs] = [this.#since, this.#workedMs];
    [this.#since, this.#workedMs] = [{ at: performance.now(), idleMs: idleMs() }, 0];
    const idleCores = (this.#since.idleMs - before.idleMs) / (this.#since.at - before.at);
    return idleCores < LEAST_IDLE_CORES ? Math.min(workedMs * REST_PER_WORK, LONGEST_REST_MS) : 0;
  }
}
