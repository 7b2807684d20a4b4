export type Sample = { at: number; bytes: number };

/** Enough for three intervals. */
export const SAMPLES_NEEDED = 4;
const SLOWEST_BYTES_PER_SECOND = 2 * 1024 ** 2;
const SOON_MS = 30 * 60_000;
const IMMINENT_MS = 3 * 60_000;

/** In bytes a second. */
export const slowestAlarming = (availableBytes: number): number =>
  Math.max(SLOWEST_BYTES_PER_SECOND, (1000 * availableBytes) / SOON_MS);

/**
 * Whether a process will exhaust the machine. The slowest of its recent intervals counts, so a program
 * that loads something once raises no alarm. Two intervals are enough when little time is left.
 */
export function judgeGrowth(
  samples: Sample[],
  availableBytes: number,
): { bytesPerSecond: number; leftMs: number } | null {
  const rates = samples.flatMap((sample, index) => {
    const before = samples[index - 1];
    return before && sample.at > before.at
      ? (1000 * (sample.bytes - before.bytes)) / (sample.at - before.at)
      : [];
  });
  for (const [intervals, horizonMs] of [
    [2, IMMINENT_MS],
    [3, SOON_MS],
  ] as const) {
    const bytesPerSecond = rates.length < intervals ? 0 : Math.min(...rates.slice(-intervals));
    const leftMs = (1000 * availableBytes) / bytesPerSecond;
    if (bytesPerSecond >= SLOWEST_BYTES_PER_SECOND && leftMs <= horizonMs) return { bytesPerSecond, leftMs };
  }
  return null;
}
