import type { Clock } from "./clock.ts";

/** Callers at once share one read, and a failure is never kept. */
export class Cache<Value> {
  readonly #clock: Clock;
  readonly #lifetimeMs: number;
  readonly #entries = new Map<string, { value: Promise<Value>; expiresAt: number }>();

  constructor(clock: Clock, lifetimeMs = Number.POSITIVE_INFINITY) {
    this.#clock = clock;
    this.#lifetimeMs = lifetimeMs;
  }

  get(key: string, read: () => Promise<Value>, refresh = false): Promise<Value> {
    const kept = this.#entries.get(key);
    if (kept && !refresh && this.#clock.now() < kept.expiresAt) return kept.value;
    const entry = { value: read(), expiresAt: Number.POSITIVE_INFINITY };
    this.#entries.set(key, entry);
    entry.value.then(
      () => {
        entry.expiresAt = this.#clock.now() + this.#lifetimeMs;
      },
      () => this.#entries.get(key) === entry && this.#entries.delete(key),
    );
    return entry.value;
  }
}
