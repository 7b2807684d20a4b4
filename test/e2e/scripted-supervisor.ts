import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { type WebSocket, WebSocketServer } from "ws";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { classifyInput } from "../../src/protocol/input.ts";
import { ClientMessage, type StreamEnd, type SupervisorMessage } from "../../src/protocol/messages.ts";
import { type InputOf, type OperationName, operations, type ReplyOf } from "../../src/protocol/operations.ts";
import type { Access } from "../../src/protocol/relays.ts";
import { failure } from "../../src/protocol/reply.ts";
import type { StateOf, Topic } from "../../src/protocol/topics.ts";
import { memoryAt, project } from "./samples.ts";

type Answers = {
  [Name in OperationName]?: (input: InputOf<Name>) => ReplyOf<Name> | Promise<ReplyOf<Name>>;
};

const RENDERER = fileURLToPath(new URL("../../out/renderer", import.meta.url));

/** Serves the built renderer and speaks the protocol from a script, for states that real tmux is rarely in. */
export class ScriptedSupervisor {
  readonly answers: Answers = {
    "project.welcome": () => ({ ok: true }),
    "window.report": () => ({ ok: true }),
    "project.update": () => ({ ok: true }),
    "conversation.search": () => ({
      ok: true,
      matches: [],
      more: false,
      complete: true,
      indexing: null,
      warnings: [],
    }),
    "window.attach": ({ stream, nodeId }) => {
      this.streams.set(nodeId, stream);
      return { ok: true };
    },
  };
  /** The open stream of each attached node. */
  readonly streams = new Map<string, number>();
  refusal: string | null = null;
  access: Access = "full";
  /** By destination: those that it carries a window to. */
  readonly relays = new Map<string, ScriptedSupervisor>();
  /** All that windows have typed, in any terminal. */
  typed = "";
  /** What their terminals have sent besides, such as the mouse. */
  reported = "";

  readonly #calls: { name: string; input: unknown }[] = [];
  readonly #state: { [Name in Topic]: StateOf<Name> } = {
    workspace: { projects: [project()], nodes: [], lastActiveProjectId: null, isFirstStart: false },
    memory: memoryAt(0.5),
    budgets: {},
    notices: [],
    sessions: [],
    ended: [],
    forwards: [],
    tokens: {},
    prompts: [],
    machines: [
      { id: "local", label: "workstation", destination: null, link: "up", reason: null, reaperEntries: [] },
    ],
    questions: [],
    relays: [],
    guests: { connected: [], cutOff: [] },
    settings: { ...parseSettings("", {}), path: "/profile/settings.json" },
  };
  readonly #http = createServer(sirv(RENDERER));
  readonly #sockets = new WebSocketServer({ server: this.#http, path: "/socket" });
  readonly #clients = new Set<WebSocket>();

  /** Returns the address of the page. */
  async listen(): Promise<string> {
    this.#sockets.on("connection", (socket) => this.#accept(socket));
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}/`;
  }

  callsOf<Name extends OperationName>(name: Name): InputOf<Name>[] {
    return this.#calls.filter((call) => call.name === name).map((call) => call.input as InputOf<Name>);
  }

  namesCalled(): string[] {
    return [...new Set(this.#calls.map(({ name }) => name))].sort();
  }

  push<Name extends Topic>(topic: Name, state: StateOf<Name>): void {
    Object.assign(this.#state, { [topic]: state });
    this.#broadcast({ type: "state", topic, state });
  }

  print(nodeId: string, data: string): void {
    this.#broadcast({ type: "output", stream: this.streams.get(nodeId) ?? -1, data });
  }

  tellSize(nodeId: string, cols: number, rows: number): void {
    this.#broadcast({ type: "sized", stream: this.streams.get(nodeId) ?? -1, size: { cols, rows } });
  }

  closeStream(nodeId: string, why: StreamEnd): void {
    this.#broadcast({ type: "closed", stream: this.streams.get(nodeId) ?? -1, why });
    this.streams.delete(nodeId);
  }

  dropConnections(): void {
    this.streams.clear();
    for (const socket of this.#clients) socket.terminate();
  }

  close(): void {
    this.dropConnections();
    this.#http.close().closeAllConnections();
  }

  #accept(socket: WebSocket): void {
    this.#clients.add(socket);
    socket.on("close", () => this.#clients.delete(socket));
    socket.removeAllListeners("message");
    socket.on("message", (text) => this.#receive(socket, ClientMessage.parse(JSON.parse(String(text)))));
  }

  #broadcast(message: SupervisorMessage): void {
    for (const socket of this.#clients) socket.send(JSON.stringify(message));
  }

  async #receive(socket: WebSocket, message: ClientMessage): Promise<void> {
    const send = (reply: SupervisorMessage) => socket.send(JSON.stringify(reply));
    if (message.type === "carry") {
      const relay = this.relays.get(message.destination);
      if (!relay) return socket.close();
      this.#clients.delete(socket);
      relay.#accept(socket);
    } else if (message.type === "input") {
      if (classifyInput(message.data).typed) this.typed += message.data;
      else this.reported += message.data;
    } else if (message.type === "hello") {
      send(
        this.refusal === null
          ? { type: "welcome", access: this.access }
          : { type: "refused", reason: this.refusal },
      );
      if (this.refusal !== null) socket.close();
    } else if (message.type === "subscribe") {
      send({ type: "state", topic: message.topic, state: this.#state[message.topic] });
    } else if (message.type === "detach") {
      for (const [nodeId, stream] of this.streams) if (stream === message.stream) this.streams.delete(nodeId);
    } else if (message.type === "call") {
      const name = message.name as OperationName;
      const input = operations[name].input.parse(message.input);
      this.#calls.push({ name, input });
      const reply =
        (await this.answers[name]?.(input as never)) ?? failure(`The script does not answer ${name}.`);
      send({ type: "reply", id: message.id, reply });
    }
  }
}
