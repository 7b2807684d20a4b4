import { UNREAD } from "../../protocol/channel.ts";
import type { Topic } from "../../protocol/topics.ts";

/**
 * What one client is still to be sent. The client itself says how far it has read, so nothing piles up in a
 * transport, or in a process that relays for it, either.
 */
export class Outbox {
  readonly #send: (text: string) => void;
  readonly #overflow: () => void;
  /** In order. A topic's newer state takes the place of its older, so it never comes later than that would have. */
  readonly #waiting = new Map<Topic | symbol, string>();
  #waitingLength = 0;
  #unread = 0;

  /** `overflow` is called when more waits than a client that reads could ever be owed. */
  constructor(send: (text: string) => void, overflow: () => void) {
    this.#send = send;
    this.#overflow = overflow;
  }

  add(text: string, topic?: Topic): void {
    if (this.#waitingLength > UNREAD.cutOffAbove) {
      this.#waiting.clear();
      this.#overflow();
      return;
    }
    const key = topic ?? Symbol();
    this.#waitingLength += text.length - (this.#waiting.get(key)?.length ?? 0);
    this.#waiting.set(key, text);
    this.#flush();
  }

  wasRead(length: number): void {
    this.#unread = Math.max(0, this.#unread - length);
    this.#flush();
  }

  #flush(): void {
    for (const [key, text] of this.#waiting) {
      if (this.#unread > UNREAD.holdAbove) return;
      this.#waiting.delete(key);
      this.#waitingLength -= text.length;
      this.#unread += text.length;
      this.#send(text);
    }
  }
}
