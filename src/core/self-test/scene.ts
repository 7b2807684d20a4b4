import type { Client } from "../../protocol/client.ts";
import { formatDuration } from "../../protocol/format.ts";
import type { InputOf, OperationName, OutputOf } from "../../protocol/operations.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { Machine } from "../machine/machine.ts";
import { pollUntil } from "../support/clock.ts";
import { runScript } from "../support/programs.ts";
import type { Stage } from "./stage.ts";

const LONGEST_PAUSE_MS = 250;

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

/** What a trial works with: a client of the private supervisor, and the machine for asking the system itself. */
export class Scene {
  readonly client: Client;
  readonly machine: Machine;
  readonly stage: Stage;
  readonly #patienceMs: number;

  constructor(client: Client, machine: Machine, stage: Stage, patienceMs: number) {
    this.client = client;
    this.machine = machine;
    this.stage = stage;
    this.#patienceMs = patienceMs;
  }

  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return unwrap(await this.client.call(name, input)) as OutputOf<Name>;
  }

  path(name: string): string {
    return `${this.stage.folder}/${name}`;
  }

  /** Returns the node's id. */
  async start(command: string[], folder = this.stage.folder): Promise<string> {
    return (await this.call("node.create", { place: { machine: this.machine.id, folder }, command })).nodeId;
  }

  /** A node's row in the memory panel. */
  async measure(nodeId: string): Promise<Session> {
    const { sessions } = await this.call("machine.sweep", { machine: this.machine.id });
    const session = sessions.find((each) => each.nodeId === nodeId);
    demand(session, "Moorage does not list a session that it has started.");
    return session;
  }

  async status(nodeId: string) {
    const { sessions } = await this.call("machine.status", { machine: this.machine.id });
    const status = sessions.find((each) => each.nodeId === nodeId);
    demand(status, "Moorage does not list a session that it has started.");
    return status;
  }

  /** Empty if there is no such file yet. */
  read(name: string): Promise<string> {
    return runScript(this.machine, '[ ! -e "$1" ] || cat "$1"', [this.path(name)]);
  }

  /** Waits for a stand-in to write a number. */
  numberIn(name: string, otherwise: string): Promise<number> {
    return this.until(async () => Number(await this.read(name)), otherwise);
  }

  /** Gives the first value that is one. `otherwise` is a sentence without its full stop. */
  async until<Value>(
    look: () => Value | Promise<Value>,
    otherwise: string | (() => string),
  ): Promise<Exclude<NonNullable<Value>, false>> {
    let value: Value | undefined;
    const hasCome = async () => {
      value = await look();
      return Boolean(value);
    };
    if (await pollUntil(hasCome, this.#patienceMs, LONGEST_PAUSE_MS))
      return value as Exclude<NonNullable<Value>, false>;
    const what = typeof otherwise === "string" ? otherwise : otherwise();
    throw new Error(`${what}, after ${formatDuration(this.#patienceMs)}.`);
  }
}
