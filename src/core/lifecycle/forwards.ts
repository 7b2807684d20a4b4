import type { Socket } from "node:net";
import type { Forward } from "../../protocol/forwards.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import { isReachable } from "../machine/link.ts";
import { type Listener, listenOnLoopback } from "../machine/loopback.ts";
import type { Machine } from "../machine/machine.ts";
import { Announcer } from "../support/announcer.ts";
import { KeyedQueue } from "../support/queues.ts";

type Held = {
  machine: Machine;
  port: number;
  session: SessionRef | null;
  /** Why the last connection was not made. */
  failure: string | null;
  sockets: Set<Socket>;
};

type Listening = Held & { listener: Listener };

/** How long a connection waits for a link that is on its way back. */
const PATIENCE_MS = 15_000;

const keyOf = (machine: string, port: number) => `${port} ${machine}`;

/** A page that polls must neither hurry the retries of a link, nor repeat a login that was refused. */
function linkIsBack(machine: Machine): Promise<boolean> {
  const { link } = machine;
  return new Promise((resolve) => {
    const settle = () => {
      clearTimeout(timer);
      stopListening();
      resolve(isReachable(machine));
    };
    const look = () => link.state === "connecting" || link.state === "reconnecting" || settle();
    const timer = setTimeout(settle, PATIENCE_MS).unref();
    const stopListening = link.changed.listen(look);
    look();
  });
}

/** Gives the error, if that port takes no connection. */
const probe = ({ machine, port }: Pick<Held, "machine" | "port">): Promise<unknown> =>
  machine.dial(port).then(
    ({ socket }) => void socket.destroy(),
    (error) => error,
  );

/** The supervisor listens itself and dials for each connection, so a port stays ours while its link is down. */
export class Forwards {
  readonly changed = new Announcer();
  readonly #here: Machine;
  readonly #held = new Map<string, Listening>();
  readonly #queue = new KeyedQueue();
  #isDisposed = false;

  constructor(here: Machine) {
    this.#here = here;
  }

  all(): Forward[] {
    return [...this.#held.values()].map(describe);
  }

  has({ id }: Machine): boolean {
    return [...this.#held.values()].some(({ machine }) => machine.id === id);
  }

  /** Tries the port once, and gives the forward that it has already, or else a new one. */
  start(machine: Machine, port: number, session: SessionRef | null, ahead: boolean): Promise<Forward> {
    const key = keyOf(machine.id, port);
    return this.#queue.run(key, async () => {
      await machine.link.connect();
      const refusal = await probe({ machine, port });
      const failure = refusal ? reasonOf(refusal) : null;
      const known = this.#held.get(key);
      if (known) this.#note(known, failure);
      if (failure && !(ahead && codeOf(refusal) === "ECONNREFUSED"))
        throw new Error(`${machine.label}: ${failure}`);
      const held = known ?? (await this.#listen({ machine, port, session, failure, sockets: new Set() }));
      held.session = session ?? held.session;
      this.#held.set(key, held);
      this.changed.announce();
      return describe(held);
    });
  }

  /** Gives the local port that it had. */
  stop(machine: Machine, port: number): number {
    const key = keyOf(machine.id, port);
    const held = this.#held.get(key);
    if (!held) throw new Error(`Port ${port} of ${machine.label} is not forwarded.`);
    this.#held.delete(key);
    release(held);
    this.changed.announce();
    return held.listener.port;
  }

  stopAll({ id }: Machine): void {
    for (const { machine, port } of this.#held.values()) if (machine.id === id) this.stop(machine, port);
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const held of this.#held.values()) release(held);
  }

  async #listen(held: Held) {
    let accept = (near: Socket): unknown =>
      near
        .on("error", () => {})
        .resume()
        .on("end", () => near.destroy());
    const listen = (but?: number) => listenOnLoopback(this.#here, held.port, (near) => accept(near), but);
    let listener = await listen();
    // A machine may share our loopback. If what it lacked a moment ago is there now, that is us.
    if (held.failure && listener.port === held.port && !(await probe(held))) {
      listener.close();
      listener = await listen(held.port);
    }
    accept = (near) => this.#carry(held, near);
    if (!this.#isDisposed) return Object.assign(held, { listener });
    listener.close();
    throw new Error("The supervisor has stopped.");
  }

  async #carry(held: Held, near: Socket): Promise<void> {
    const breakOff = () => reset(near);
    held.sockets.add(near.on("error", () => {}).on("close", () => held.sockets.delete(near)));
    try {
      if (!(await linkIsBack(held.machine)) || near.destroyed) return void breakOff();
      const { socket: far, send, isLinkWhole } = await held.machine.dial(held.port);
      this.#note(held, null);
      if (near.destroyed) return void far.destroy();
      far.on("error", breakOff);
      far.on("end", async () => ((await isLinkWhole()) ? near.end() : breakOff())).pipe(near, { end: false });
      // It may still read after it has stopped writing.
      send(near.iterator({ destroyOnReturn: false })).then(
        () => far.end(),
        () => far.destroy(),
      );
      near.on("close", () => (near.readableEnded && near.writableFinished) || far.destroy());
    } catch (error) {
      this.#note(held, held.machine.link.state === "up" ? reasonOf(error) : null);
      breakOff();
    }
  }

  #note(held: Held, failure: string | null): void {
    if (held.failure === failure) return;
    held.failure = failure;
    this.changed.announce();
  }
}

function release({ listener, sockets }: Listening): void {
  listener.close();
  for (const socket of sockets) reset(socket);
}

/** So that no client takes a broken answer for a whole one. */
function reset(socket: Socket): void {
  if (socket.writableEnded || socket.destroyed) socket.destroy();
  else socket.resetAndDestroy();
}

function describe({ machine, port, listener, session, failure }: Listening): Forward {
  const { id, label, link } = machine;
  const trouble = isReachable(machine) ? failure : (link.reason ?? `${label} is not connected.`);
  return {
    machine: id,
    destination: link.destination ?? id,
    port,
    localPort: listener.port,
    session,
    trouble,
  };
}
