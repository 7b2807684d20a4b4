import type { Turn } from "../../protocol/agents.ts";
import type { RunId } from "../../protocol/names.ts";
import { Announcer } from "../support/announcer.ts";

/** Sessions to close once their turn and their jobs end. The marks go with the supervisor: quitting ends nothing. */
export class Finishing {
  readonly changed = new Announcer();
  readonly #askedBy = new Map<RunId, string>();

  readonly #turns = new Map<RunId, Turn | null>();

  /** Whether it differs from the turn that was seen last. */
  seeTurn(run: RunId, turn: Turn | null): boolean {
    const before = this.#turns.get(run);
    this.#turns.set(run, turn);
    return turn !== before;
  }

  has(run: RunId): boolean {
    return this.#askedBy.has(run);
  }

  runs(): RunId[] {
    return [...this.#askedBy.keys()];
  }

  askedBy(run: RunId): string {
    return this.#askedBy.get(run) ?? "you";
  }

  mark(run: RunId, by: string): void {
    this.#askedBy.set(run, by);
    this.changed.announce();
  }

  unmark(runs: RunId[]): void {
    for (const run of runs) {
      this.#askedBy.delete(run);
      this.#turns.delete(run);
    }
    this.changed.announce();
  }
}
