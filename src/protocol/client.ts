import { type Channel, UNREAD } from "./channel.ts";
import { LIMITS, TOO_LARGE } from "./limits.ts";
import { restored } from "./long-lists.ts";
import type { ClientKind, ClientMessage, Origin, SupervisorMessage } from "./messages.ts";
import type { InputOf, OperationName, OutputOf, ReplyOf } from "./operations.ts";
import type { Access } from "./relays.ts";
import { failure, type Reply } from "./reply.ts";
import { StreamEndpoint, type TerminalListener } from "./terminal-stream.ts";
import type { StateOf, Topic } from "./topics.ts";
import { VERSION, type Version } from "./version.ts";

export type TerminalStream = {
  attached: Promise<Reply>;
  write(data: string): void;
  resume(): void;
  resize(cols: number, rows: number): void;
  /** Settles once all that was typed is accounted for. */
  detach(): Promise<void>;
};

/** For a call that takes several steps. */
export type Following<Name extends OperationName> = {
  signal?: AbortSignal;
  onProgress?(part: OutputOf<Name>): void;
};

export const LOST = "The connection to the supervisor was lost before it answered.";

/** One connection to the supervisor. Calls never throw: a lost connection is a failure like any other. */
export class Client {
  /** Settles when the supervisor has accepted or refused us, or the channel closed first. */
  readonly ready: Promise<Reply<{ access: Access }>>;
  /** Settles when the channel closes, with the supervisor's reason if it refused us. */
  readonly closed: Promise<{ refusal: string | null }>;

  onFocus: (nodeId: string, relay?: string) => void = () => {};
  readonly #channel: Channel;
  readonly #calls = new Map<number, { settle(reply: Reply): void; onProgress?(part: object): void }>();
  readonly #subscribers = new Map<Topic, Set<(state: never) => void>>();
  readonly #states = new Map<Topic, StateOf<Topic>>();
  readonly #terminals = new Map<number, StreamEndpoint>();
  #nextId = 1;
  #open = true;
  #readUnreported = 0;
  #refusal: string | null = null;
  #settleReady: (reply: Reply<{ access: Access }>) => void = () => {};

  constructor(channel: Channel, kind: ClientKind, { protocol, release }: Version = VERSION, origin?: Origin) {
    this.#channel = channel;
    this.ready = new Promise((resolve) => {
      this.#settleReady = resolve;
    });
    this.closed = new Promise((resolve) => {
      channel.listen({
        message: (text) => {
          this.#reportRead(text.length);
          this.#receive(JSON.parse(text));
        },
        close: () => {
          this.#open = false;
          const lost = failure(this.#refusal ?? LOST);
          this.#settleReady(lost);
          for (const { settle } of this.#calls.values()) settle(lost);
          this.#calls.clear();
          for (const terminal of this.#terminals.values()) terminal.end();
          resolve({ refusal: this.#refusal });
        },
      });
    });
    this.#send({ type: "hello", version: protocol, release, kind, origin });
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

  attach(
    nodeId: string,
    view: Omit<InputOf<"window.attach">, "stream" | "nodeId">,
    listener: TerminalListener,
  ): TerminalStream {
    const stream = this.#nextId++;
    let forget = () => {};
    const forgotten = new Promise<void>((resolve) => {
      forget = () => {
        this.#terminals.delete(stream);
        resolve();
      };
    });
    const endpoint = new StreamEndpoint(stream, listener, (message) => this.#send(message), forget);
    this.#terminals.set(stream, endpoint);
    const attached = this.call("window.attach", { stream, nodeId, ...view });
    void attached.then(({ ok }) => ok || endpoint.end());
    return {
      attached,
      write: (data) => endpoint.write(data),
      resume: () => endpoint.resume(),
      resize: (cols, rows) => this.#send({ type: "resize", stream, cols, rows }),
      detach() {
        endpoint.detach();
        return forgotten;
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

  #reportRead(length: number): void {
    this.#readUnreported += length;
    if (this.#readUnreported < UNREAD.reportEvery) return;
    this.#send({ type: "read", length: this.#readUnreported });
    this.#readUnreported = 0;
  }

  #publish(topic: Topic, sent: StateOf<Topic>): void {
    const state = restored(topic, sent, this.#states.get(topic));
    this.#states.set(topic, state);
    for (const listener of this.#subscribers.get(topic) ?? []) listener(state as never);
  }

  #receive(message: SupervisorMessage): void {
    switch (message.type) {
      case "welcome":
        this.#settleReady({ ok: true, access: message.access });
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
        this.#publish(message.topic, message.state as StateOf<Topic>);
        break;
      case "focus":
        this.onFocus(message.nodeId, message.relay);
        break;
      default:
        this.#terminals.get(message.stream)?.receive(message);
    }
  }
}
