import { performance } from "node:perf_hooks";
import { setTimeout as delay } from "node:timers/promises";

/** Up to this share of the time at work, this process looks as often as it is asked to. */
const EASY_SHARE = 0.15;
/** Past that, what each further share adds between two looks. */
const GAP_MS_PER_SHARE = 2000;
const LONGEST_GAP_MS = 800;
/** The share is a mean over about this long, so that one start or one prompt is never slowed. */
const MEMORY_MS = 5000;

let share = 0;
let counted = performance.eventLoopUtilization();
let lookedAt = 0;
let next: Promise<void> | null = null;

function gapMs(): number {
  const { idle, active, utilization } = performance.eventLoopUtilization(counted);
  counted = performance.eventLoopUtilization();
  if (idle + active > 0) share += (utilization - share) * (1 - Math.exp(-(idle + active) / MEMORY_MS));
  return Math.min(LONGEST_GAP_MS, (share - EASY_SHARE) * GAP_MS_PER_SHARE);
}

export const isBusy = (): boolean => gapMs() > 0;

/**
 * For a loop that waits on other processes, before it looks again. While this process is busy, as when a fleet is
 * starting, all such loops look less often and at the same moment, so that they share their reads and leave the CPU to the agents.
 */
export async function nextLook(): Promise<void> {
  const waitMs = lookedAt + gapMs() - performance.now();
  if (!next && waitMs <= 0) lookedAt = performance.now();
  else
    next ??= delay(waitMs).then(() => {
      [lookedAt, next] = [performance.now(), null];
    });
  await next;
}
