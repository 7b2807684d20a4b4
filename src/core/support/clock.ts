import { setTimeout as delay } from "node:timers/promises";
import { nextLook } from "./pace.ts";

/** Time, injected so that tests can move it. */
export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

/** Waits on other processes, so it runs on real time. Returns whether the condition came true. */
export async function pollUntil(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  longestPauseMs = 100,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 5; !(await condition()); pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
    if (performance.now() >= deadline) return false;
    await delay(pauseMs);
    await nextLook();
  }
  return true;
}
