import type { Question } from "../../../protocol/machines.ts";
import { Announcer } from "../../support/announcer.ts";
import { newId } from "../../support/ids.ts";

type Pending = { question: Question; settle(answer: string | null): void };

export const nobodyToAsk = (machine: string, prompt: string): Error =>
  new Error(
    `ssh has a question about ${machine}, and there is no window or terminal to ask in: "${prompt.replace(/\s+/g, " ")}" Open Moorage, or use a key that ssh-agent holds and a host that ssh knows.`,
  );

/** What ssh is asking now. An answer passes through, and is kept nowhere. */
export class Questions {
  readonly changed = new Announcer();
  /** Whether any client has offered to answer. */
  canBeAnswered: () => boolean = () => false;
  /** The labels of the machines whose login failed because nobody could be asked. */
  readonly unasked = new Set<string>();
  readonly #pending = new Map<string, Pending>();

  all(): Question[] {
    return [...this.#pending.values()].map(({ question }) => question);
  }

  ask(asked: Omit<Question, "id">, signal: AbortSignal): Promise<string> {
    const { machine, kind, prompt } = asked;
    if (this.canBeAnswered()) this.unasked.delete(machine);
    else {
      this.unasked.add(machine);
      if (kind !== "notice") return Promise.reject(nobodyToAsk(machine, prompt));
    }
    return new Promise((resolve, reject) => {
      const id = newId();
      const settle = (answer: string | null) => {
        if (!this.#pending.delete(id)) return;
        this.changed.announce();
        if (answer === null) reject(new Error(`Logging in to ${machine} was cancelled.`));
        else resolve(answer);
      };
      signal.addEventListener("abort", () => settle(null));
      this.#pending.set(id, { question: { id, ...asked }, settle });
      this.changed.announce();
    });
  }

  answer(id: string, answer: string | null): void {
    const pending = this.#pending.get(id);
    if (!pending) throw new Error("ssh is no longer asking that.");
    pending.settle(answer);
  }
}
