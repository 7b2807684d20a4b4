import { classifyInput } from "./input.ts";
import { LIMITS } from "./limits.ts";
import type { ClientMessage, StreamEnd, SupervisorMessage } from "./messages.ts";
import type { EmojiJoining } from "./terminals.ts";

export type TerminalListener = {
  /** Call `parsed` once the terminal has taken the data in. A viewer that falls behind gets a redraw. */
  output(data: string, parsed: () => void): void;
  closed(why: StreamEnd): void;
  /** Something typed may not have arrived, and keys are dropped until `resume`. It can come after a detach. */
  gap?(): void;
  /** The size that another has given the session, or null once it has this terminal's own again. */
  sized?(size: { cols: number; rows: number } | null): void;
  /** Before the first output. */
  emoji?(joining: EmojiJoining): void;
};

/** A client's end of one terminal. It keeps count of the keys that the supervisor has not yet accounted for. */
export class StreamEndpoint {
  readonly #stream: number;
  readonly #listener: TerminalListener;
  readonly #send: (message: ClientMessage) => void;
  readonly #forget: () => void;
  /** The length of each typed input, oldest first. */
  readonly #unsettled: number[] = [];
  #unsettledLength = 0;
  #afterGap = false;
  #open = true;

  constructor(
    stream: number,
    listener: TerminalListener,
    send: (message: ClientMessage) => void,
    forget: () => void,
  ) {
    this.#stream = stream;
    this.#listener = listener;
    this.#send = send;
    this.#forget = forget;
  }

  write(data: string): void {
    if (classifyInput(data).typed) {
      if (!this.#open || this.#unsettledLength + data.length > LIMITS.heldInputLength) this.#halt();
      if (this.#afterGap) return;
      this.#unsettled.push(data.length);
      this.#unsettledLength += data.length;
    }
    this.#send({ type: "input", stream: this.#stream, data });
  }

  resume(): void {
    if (this.#afterGap) this.#send({ type: "resume", stream: this.#stream });
    this.#afterGap = false;
  }

  detach(): void {
    this.#open = false;
    this.#send({ type: "detach", stream: this.#stream });
    if (this.#unsettled.length === 0) this.#forget();
  }

  receive(message: Extract<SupervisorMessage, { stream: number }>): void {
    if (message.type === "gap") this.#halt();
    else if (message.type === "settled") {
      this.#unsettledLength -= this.#unsettled.shift() ?? 0;
      if (!this.#open && this.#unsettled.length === 0) this.#forget();
    } else if (message.type === "closed") {
      const wasOpen = this.#open;
      this.end();
      if (wasOpen) this.#listener.closed(message.why);
    } else if (message.type === "sized") {
      if (this.#open) this.#listener.sized?.(message.size);
    } else if (message.type === "emoji") {
      if (this.#open) this.#listener.emoji?.(message.joining);
    } else if (this.#open) {
      const { stream, data } = message;
      this.#listener.output(data, () => this.#send({ type: "ack", stream, length: data.length }));
    }
  }

  /** Nothing more will be heard of it. */
  end(): void {
    this.#open = false;
    this.#forget();
    if (this.#unsettled.length > 0) this.#halt();
  }

  #halt(): void {
    if (this.#afterGap) return;
    this.#afterGap = true;
    this.#listener.gap?.();
  }
}
