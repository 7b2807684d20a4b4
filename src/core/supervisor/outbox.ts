import { UNREAD } from "../../protocol/channel.ts";
import { abridged } from "../../protocol/long-lists.ts";
import type { StateOf, Topic } from "../../protocol/topics.ts";

type State = { topic: Topic; state: StateOf<Topic> };

const textOf = ({ topic, state }: State, before?: StateOf<Topic>) =>
  JSON.stringify({ type: "state", topic, state: abridged(topic, state, before) });

/**
 * What one client is still to be sent. The client itself says how far it has read, so nothing piles up in a
 * transport, or in a process that relays for it, either.
 */
export class Outbox {
  readonly #send: (text: string) => void;
  readonly #overflow: () => void;
  /** In order. A topic's newer state takes the place of its older, so it never comes later than that would have. */
  readonly #waiting = new Map<Topic | symbol, string | State>();
  /** `unchanged` is the text that the same state would have if it were sent again. */
  readonly #sent = new Map<Topic, State & { unchanged: string }>();
  #waitingLength = 0;
  #unread = 0;

  /** `overflow` is called when more waits than a client that reads could ever be owed. */
  constructor(send: (text: string) => void, overflow: () => void) {
    this.#send = send;
    this.#overflow = overflow;
  }

  add(text: string): void {
    if (this.#waitingLength > UNREAD.cutOffAbove) {
      this.#waiting.clear();
      this.#overflow();
      return;
    }
    this.#waitingLength += text.length;
    this.#waiting.set(Symbol(), text);
    this.#flush();
  }

  /** It is sent only if it differs from the last. Nothing in it may be changed afterwards. */
  addState(topic: Topic, state: StateOf<Topic>): void {
    this.#waiting.set(topic, { topic, state });
    this.#flush();
  }

  /** The topic's next state is sent whole, changed or not. */
  forget(topic: Topic): void {
    this.#sent.delete(topic);
  }

  wasRead(length: number): void {
    this.#unread = Math.max(0, this.#unread - length);
    this.#flush();
  }

  #flush(): void {
    for (const [key, message] of this.#waiting) {
      if (this.#unread > UNREAD.holdAbove) return;
      this.#waiting.delete(key);
      if (typeof message === "string") this.#waitingLength -= message.length;
      const text = typeof message === "string" ? message : this.#textIfNew(message);
      this.#unread += text?.length ?? 0;
      if (text) this.#send(text);
    }
  }

  #textIfNew(latest: State): string | null {
    const last = this.#sent.get(latest.topic);
    const text = textOf(latest, last?.state);
    if (text === last?.unchanged) return null;
    this.#sent.set(latest.topic, { ...latest, unchanged: textOf(latest, latest.state) });
    return text;
  }
}
