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

const CAPACITY = 20_000;

/** For a pure function that every sweep calls again with the same few arguments. */
export function memoize<Argument, Result>(
  keyOf: (argument: Argument) => string,
  compute: (argument: Argument) => Result,
) {
  const results = new Map<string, Result>();
  return (argument: Argument): Result => {
    const key = keyOf(argument);
    if (results.has(key)) return results.get(key) as Result;
    if (results.size >= CAPACITY) results.clear();
    const result = compute(argument);
    results.set(key, result);
    return result;
  };
}

/** One text that is kept for the next supervisor. */
export type StoredText = { read(): string | null; write(text: string): void };
