import type { Check } from "../../protocol/operations/machines.ts";
import { reasonOf } from "../../protocol/reply.ts";

const REPORT_IT = 'Run "moorage doctor". If it finds nothing wrong, paste these checks into a bug report.';

/** What a check cannot try on this machine, which is no fault of Moorage's. */
export class Untried extends Error {}

/** Collects the checks of one self-test, until it is stopped. */
export class Report {
  readonly checks: Check[] = [];
  readonly #signal: AbortSignal;
  readonly #stopped: Promise<never>;
  #hasSaidStopped = false;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    this.#stopped = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    this.#stopped.catch(() => {});
  }

  add(
    name: string,
    status: Check["status"],
    detail: string,
    remedy = status === "broken" ? REPORT_IT : null,
  ): void {
    this.checks.push({ name, status, detail, remedy });
  }

  /** `work` says what it saw, or throws. Null if it did not pass. */
  async check<Value>(
    name: string,
    work: () => Promise<[detail: string, value?: Value]>,
  ): Promise<Value | null> {
    try {
      this.#signal.throwIfAborted();
      const [detail, value = null] = await Promise.race([work(), this.#stopped]);
      this.add(name, "ok", detail);
      return value;
    } catch (error) {
      if (this.#hasSaidStopped) this.add(name, "warning", "Not tried, since the test was stopped.");
      else this.add(name, error instanceof Untried ? "warning" : "broken", reasonOf(error));
      this.#hasSaidStopped ||= this.#signal.aborted && error === this.#signal.reason;
      return null;
    }
  }
}

/** What an earlier check was to leave behind. */
export function given<Value>(value: Value | null, check: string): Value {
  if (value === null) throw new Untried(`Not tried, since "${check}" did not pass.`);
  return value;
}
