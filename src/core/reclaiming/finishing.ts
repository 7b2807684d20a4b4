import type { Turn } from "../../protocol/agents.ts";
import { Announcer } from "../support/announcer.ts";

/** Sessions to close once their turn and their jobs end. The marks go with the supervisor: quitting ends nothing. */
export class Finishing {
  readonly changed = new Announcer();
  readonly #askedBy = new Map<string, string>();

  readonly #turns = new Map<string, Turn | null>();

  /** Whether it differs from the turn that was seen last. */
  seeTurn(life: string, turn: Turn | null): boolean {
    const before = this.#turns.get(life);
    this.#turns.set(life, turn);
    return turn !== before;
  }

  has(life: string): boolean {
    return this.#askedBy.has(life);
  }

  lives(): string[] {
    return [...this.#askedBy.keys()];
  }

  askedBy(life: string): string {
    return this.#askedBy.get(life) ?? "you";
  }

  mark(life: string, by: string): void {
    this.#askedBy.set(life, by);
    this.changed.announce();
  }

  unmark(lives: string[]): void {
    for (const life of lives) {
      this.#askedBy.delete(life);
      this.#turns.delete(life);
    }
    this.changed.announce();
  }
}
