import { classifyInput } from "../../../protocol/input.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import type { SessionRef } from "../../../protocol/names.ts";
import { Onlooker, type Onlookers } from "../../terminals/onlookers.ts";
import type { Send, StreamMessage, Streams } from "../streams.ts";

/** A viewer's terminals. Nothing that it sends them has a way to a session. */
export class ViewedStreams implements Streams {
  readonly #onlookers: Onlookers;
  readonly #send: Send;
  readonly #open = new Map<number, { onlooker: Onlooker; stop(): void }>();

  constructor(onlookers: Onlookers, send: Send) {
    this.#onlookers = onlookers;
    this.#send = send;
  }

  async open(stream: number, session: SessionRef): Promise<void> {
    if (this.#open.has(stream)) throw new Error(`Stream ${stream} is already open.`);
    if (this.#open.size >= LIMITS.viewerTerminals)
      throw new Error(`A viewer can have ${LIMITS.viewerTerminals} terminals open at once.`);
    const onlooker = new Onlooker({
      sized: (size) => this.#send({ type: "sized", stream, size }),
      output: (data) => this.#send({ type: "output", stream, data }),
      closed: (why) => {
        this.#open.delete(stream);
        this.#send({ type: "closed", stream, why });
      },
    });
    this.#open.set(stream, { onlooker, stop: this.#onlookers.add(session, onlooker) });
  }

  handle(message: StreamMessage): void {
    const { stream } = message;
    const open = this.#open.get(stream);
    if (!open) return;
    if (message.type === "ack") open.onlooker.acknowledge(message.length);
    else if (message.type === "detach") {
      this.#open.delete(stream);
      open.stop();
    } else if (message.type === "input" && classifyInput(message.data).typed) {
      this.#send({ type: "gap", stream });
      this.#send({ type: "settled", stream });
    }
  }

  closeAll(): void {
    for (const { stop } of this.#open.values()) stop();
    this.#open.clear();
  }
}
