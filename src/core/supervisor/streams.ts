import { classifyInput } from "../../protocol/input.ts";
import type { ClientMessage, SupervisorMessage } from "../../protocol/messages.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import type { View, Viewer } from "../terminals/viewer.ts";
import type { Core } from "./core.ts";

export type StreamMessage = Extract<ClientMessage, { stream: number }>;
export type Send = (message: SupervisorMessage) => void;

/** The terminals that one client has open. */
export interface Streams {
  open(stream: number, session: SessionRef, view: View): Promise<void>;
  handle(message: StreamMessage): void;
  closeAll(): void;
}

/** Those of a client that may type, each with an attach client of its own. */
export class AttachedStreams implements Streams {
  readonly #core: Core;
  readonly #send: Send;
  readonly #viewers = new Map<number, Viewer>();
  #watched: string[] = [];

  constructor(core: Core, send: Send) {
    this.#core = core;
    this.#send = send;
  }

  get runs(): Set<RunId> {
    return new Set([...this.#viewers.values()].map(({ ref }) => ref.run));
  }

  /** The nodes that a person can read now. */
  setWatched(nodeIds: string[]): void {
    this.#watched = nodeIds;
    for (const viewer of this.#viewers.values()) this.#show(viewer);
  }

  async open(stream: number, session: SessionRef, view: View): Promise<void> {
    if (this.#viewers.has(stream)) throw new Error(`Stream ${stream} is already open.`);
    const { viewer, attached } = this.#core.terminals.open(session, view, {
      output: (data) => this.#send({ type: "output", stream, data }),
      sized: (size) => this.#send({ type: "sized", stream, size }),
      emoji: (joining) => this.#send({ type: "emoji", stream, joining }),
      gap: () => this.#send({ type: "gap", stream }),
      closed: (why) => {
        this.#viewers.delete(stream);
        this.#send({ type: "closed", stream, why });
      },
    });
    this.#viewers.set(stream, viewer);
    this.#show(viewer);
    await attached.finally(() => viewer.closed && this.#viewers.delete(stream));
  }

  handle(message: StreamMessage): void {
    const viewer = this.#viewers.get(message.stream);
    const { terminals } = this.#core;
    if (!viewer) return;
    if (message.type === "input") void this.#write(viewer, message);
    else if (message.type === "resume") viewer.input.resume();
    else if (message.type === "resize") terminals.resize(viewer, { cols: message.cols, rows: message.rows });
    else if (message.type === "ack") viewer.acknowledge(message.length);
    else {
      this.#viewers.delete(message.stream);
      terminals.leave(viewer);
    }
  }

  closeAll(): void {
    for (const viewer of this.#viewers.values()) this.#core.terminals.leave(viewer);
    this.#viewers.clear();
  }

  #show(viewer: Viewer): void {
    const { terminals, layout } = this.#core;
    terminals.setVisible(viewer, this.#watched.includes(layout.nodeOf(viewer.ref)?.id ?? ""));
  }

  async #write(viewer: Viewer, { stream, data }: Extract<ClientMessage, { type: "input" }>): Promise<void> {
    const { typed } = classifyInput(data);
    await this.#core.terminals.write(viewer, data);
    if (typed) this.#send({ type: "settled", stream });
  }
}
