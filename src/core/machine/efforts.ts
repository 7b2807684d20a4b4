import type { Effort } from "./machine.ts";

/** An idle server's timers stay well below this share of one core. */
const BUSY_SHARE = 0.03;
/** Two clock ticks can fall on a process that hardly ran. */
const LEAST_CPU_MS = 30;
/** One thread wakes another by writing one byte to a pipe, or eight to a counter. */
const WAKE_UP_SIZES = [1, 8];

const UNBORN = { cpuMs: 0, isRunnable: false, writes: { bytes: 0, calls: 0 } };

/** `before` is missing for a process that began in between. */
export function hasUsedCpu(before: Effort | undefined, after: Effort, elapsedMs: number): boolean {
  const { cpuMs, isRunnable } = before ?? UNBORN;
  // On a machine that is overrun, a build waits for a core most of the time.
  const isQueuing = isRunnable && after.isRunnable && after.cpuMs > cpuMs;
  return isQueuing || after.cpuMs - cpuMs >= Math.max(LEAST_CPU_MS, BUSY_SHARE * elapsedMs);
}

/** Null where the system does not count writes. A helper may check in the same way that its owner is still there. */
export function hasWritten(before: Effort | undefined, { writes }: Effort, isHelper = false): boolean | null {
  const earlier = (before ?? UNBORN).writes;
  if (!earlier || !writes) return null;
  return [0, ...(writes.hasThreads || isHelper ? WAKE_UP_SIZES : [])].every(
    (size) => writes.bytes - earlier.bytes !== size * (writes.calls - earlier.calls),
  );
}
