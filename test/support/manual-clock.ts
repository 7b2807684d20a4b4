import type { Clock } from "../../src/core/support/clock.ts";

/** Time that moves only when a test moves it. */
export class ManualClock implements Clock {
  time = Date.now();
  readonly timers = new Set<{ at: number; callback: () => unknown }>();

  now = () => this.time;

  after(ms: number, callback: () => unknown) {
    const timer = { at: this.time + ms, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** Runs each timer that falls due, in order and to its end. */
  async advance(ms: number): Promise<void> {
    const end = this.time + ms;
    for (;;) {
      const [next] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.time = Math.max(this.time, next.at);
      await next.callback();
    }
    this.time = Math.max(this.time, end);
  }
}
