import type { Channel } from "./channel.ts";
import { LIMITS, TOO_LARGE } from "./limits.ts";
import type { ClientKind, ClientMessage, StreamEnd, SupervisorMessage } from "./messages.ts";
import type { InputOf, OperationName, OutputOf, ReplyOf } from "./operations.ts";
import { failure, type Reply } from "./reply.ts";
import type { StateOf, Topic } from "./topics.ts";
import { VERSION, type Version } from "./version.ts";

export type TerminalListener = {
  /** Call `parsed` once the terminal has taken the data in. A viewer that falls behind gets a redraw. */
  output(data: string, parsed: () => void): void;
  closed(why: StreamEnd): void;
};

export type TerminalStream = {
  attached: Promise<Reply>;
  write(data: string): void;
  resize(cols: number, rows: number): void;
  detach(): void;
};

/** For a call that takes several steps. */
export type Following<Name extends OperationName> = {
  signal?: AbortSignal;
  onProgress?(part: OutputOf<Name>): void;
};

const LOST = "The connection to the supervisor was lost before it answered.";

/** One connection to the supervisor. Calls never throw: a lost connection is a failure like any other. */
export class Client {
  /** Settles when the supervisor has accepted or refused us, or the channel closed first. */
  readonly ready: Promise<Reply>;
  /** Settles when the channel closes, with the supervisor's reason if it refused us. */
  readonly closed: Promise<{ refusal: string | null }>;

  onFocus: (nodeId: string) => void = () => {};
  readonly #channel: Channel;
  readonly #calls = new Map<number, { settle(reply: Reply): void; onProgress?(part: object): void }>();
  readonly #subscribers = new Map<Topic, Set<(state: never) => void>>();
  readonly #terminals = new Map<number, TerminalListener>();
  #nextId = 1;
  #open = true;
  #refusal: string | null = null;
  #settleReady: (reply: Reply) => void = () => {};

  constructor(channel: Channel, kind: ClientKind, { protocol, release }: Version = VERSION) {
    this.#channel = channel;
    this.ready = new Promise((resolve) => {
      this.#settleReady = resolve;
    });
    this.closed = new Promise((resolve) => {
      channel.listen({
        message: (text) => this.#receive(JSON.parse(text)),
        close: () => {
          this.#open = false;
          const lost = failure(this.#refusal ?? LOST);
          this.#settleReady(lost);
          for (const { settle } of this.#calls.values()) settle(lost);
          this.#calls.clear();
          resolve({ refusal: this.#refusal });
        },
      });
    });
    this.#send({ type: "hello", version: protocol, release, kind });
  }

  call<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    { signal, onProgress }: Following<Name> = {},
  ): Promise<ReplyOf<Name>> {
    if (!this.#open) return Promise.resolve(failure(this.#refusal ?? LOST));
    const id = this.#nextId++;
    const text = JSON.stringify({ type: "call", id, name, input } satisfies ClientMessage);
    // The supervisor would close the connection, and every terminal with it.
    if (new TextEncoder().encode(text).length > LIMITS.messageBytes)
      return Promise.resolve(failure(TOO_LARGE));
    return new Promise((resolve) => {
      this.#calls.set(id, { settle: resolve as (reply: Reply) => void, onProgress });
      this.#channel.send(text);
      signal?.addEventListener("abort", () => this.#send({ type: "stop", id }));
    });
  }

  subscribe<Name extends Topic>(topic: Name, listener: (state: StateOf<Name>) => void): () => void {
    const listeners = this.#subscribers.get(topic) ?? new Set();
    this.#subscribers.set(topic, listeners.add(listener));
    this.#send({ type: "subscribe", topic });
    return () => listeners.delete(listener);
  }

  attach(nodeId: string, size: { cols: number; rows: number }, listener: TerminalListener): TerminalStream {
    const stream = this.#nextId++;
    this.#terminals.set(stream, listener);
    return {
      attached: this.call("window.attach", { stream, nodeId, cols: size.cols, rows: size.rows }),
      write: (data) => this.#send({ type: "input", stream, data }),
      resize: (cols, rows) => this.#send({ type: "resize", stream, cols, rows }),
      detach: () => {
        this.#terminals.delete(stream);
        this.#send({ type: "detach", stream });
      },
    };
  }

  announce(type: "heartbeat" | "leave"): void {
    this.#send({ type });
  }

  close(): void {
    this.#channel.close();
  }

  #send(message: ClientMessage): void {
    if (this.#open) this.#channel.send(JSON.stringify(message));
  }

  #receive(message: SupervisorMessage): void {
    switch (message.type) {
      case "welcome":
        this.#settleReady({ ok: true });
        break;
      case "refused":
        this.#refusal = message.reason;
        break;
      case "reply":
        this.#calls.get(message.id)?.settle(message.reply);
        this.#calls.delete(message.id);
        break;
      case "progress":
        this.#calls.get(message.id)?.onProgress?.(message.part);
        break;
      case "state":
        for (const listener of this.#subscribers.get(message.topic) ?? []) listener(message.state as never);
        break;
      case "focus":
        this.onFocus(message.nodeId);
        break;
      case "output": {
        const { stream, data } = message;
        this.#terminals
          .get(stream)
          ?.output(data, () => this.#send({ type: "ack", stream, length: data.length }));
        break;
      }
      case "closed":
        this.#terminals.get(message.stream)?.closed(message.why);
        this.#terminals.delete(message.stream);
        break;
    }
  }
}
