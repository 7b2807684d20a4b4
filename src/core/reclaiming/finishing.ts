import { Announcer } from "../support/announcer.ts";

/** Sessions to close once their turn and their jobs end. The marks go with the supervisor: quitting ends nothing. */
export class Finishing {
  readonly changed = new Announcer();
  readonly #askedBy = new Map<string, string>();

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
    for (const life of lives) this.#askedBy.delete(life);
    this.changed.announce();
  }
}
