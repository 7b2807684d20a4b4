import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { outputOf } from "../../support/programs.ts";
import { runProgram } from "../run-program.ts";
import type { Master } from "./master.ts";

/** Not every machine's `localhost` includes ::1, and sshd's `PermitOpen` compares the spelling. */
const LOOPBACKS = ["localhost", "127.0.0.1", "[::1]"];
const OPEN_FAILED = /open failed: (.*)/;
const LOST = "The connection was lost.";

/** One spelling of one port there. ssh listens on a private socket for it, so that no port here depends on a login. */
class Tunnel {
  /** While one lasts, something listens, and the next need not wait to learn that. */
  readonly connections = new Set<Socket>();
  readonly #master: Master;
  readonly #target: string;
  readonly #path: string;
  #dug: Promise<void> | null = null;

  constructor(master: Master, target: string, path: string) {
    this.#master = master;
    this.#target = target;
    this.#path = path;
    master.onClose(() => rmSync(path, { force: true }));
  }

  /** The socket, or else sshd's words of refusal. */
  async enter(): Promise<Socket | string> {
    this.#dug ??= this.#dig().catch((error) => {
      this.#dug = null;
      throw error;
    });
    await this.#dug;
    const socket = await (this.connections.size === 0 ? this.#connectAndConfirm() : this.#connect());
    if (typeof socket === "string") return socket;
    if (socket.destroyed) throw new Error(LOST);
    const forget = () => this.connections.delete(socket);
    if (!socket.readableEnded) this.connections.add(socket.on("end", forget).on("close", forget));
    return socket;
  }

  async #dig(): Promise<void> {
    const { socket, environment } = this.#master;
    // Without the user's config, whose own forwardings would be asked for too.
    const ask = ["-F", "/dev/null", "-S", socket, "-O", "forward", "-L", `${this.#path}:${this.#target}`];
    outputOf("ssh", await runProgram(["ssh", ...ask, "master"], { timeoutMs: 15_000 }, environment));
  }

  async #connect(): Promise<Socket> {
    const socket = connect({ path: this.#path, allowHalfOpen: true });
    await once(socket, "connect");
    const stopListening = this.#master.onClose(() => socket.destroy(new Error(LOST)));
    // Paused, or the listener would take what comes before the caller reads.
    return socket
      .pause()
      .on("data", () => this.#master.heartbeat.hear())
      .on("error", () => {})
      .on("close", stopListening);
  }

  /** ssh tells of a refusal, without naming the port, and never of a success. Two echoes later it has told. */
  async #connectAndConfirm(): Promise<Socket | string> {
    const { complained, heartbeat } = this.#master;
    let said: string | undefined;
    // The refusal may be read even before the connection is.
    const stopListening = complained.listen((line) => {
      said = OPEN_FAILED.exec(line)?.[1] ?? said;
    });
    try {
      const socket = await this.#connect();
      const isAlive = (await heartbeat.echo()) && (await heartbeat.echo());
      // What came together with the last echo may be read after it.
      await nextTurn();
      const refusal = socket.readableEnded ? said : undefined;
      if (refusal || !isAlive) socket.destroy();
      return refusal ?? socket;
    } finally {
      stopListening();
    }
  }
}

/** By port, the one that last worked first. */
const tunnels = new WeakMap<Master, Map<number, Tunnel[]>>();

function errorOf(port: number, refusals: string[]): Error {
  const other = refusals.find((words) => !words.includes("administratively prohibited"));
  if (other === undefined)
    return new Error(
      `Its SSH server forbids forwarding port ${port}. See AllowTcpForwarding and PermitOpen in its sshd_config, and the options of your key in authorized_keys.`,
    );
  if (!other.includes("connect failed"))
    return new Error(`Its SSH server did not open port ${port}: ${other}.`);
  return Object.assign(new Error(`Nothing listened on its port ${port} at the last try.`), {
    code: "ECONNREFUSED",
  });
}

/** A connection that something on the other machine's loopback has taken. */
export async function dialThrough(master: Master, port: number): Promise<Socket> {
  const known = tunnels.get(master) ?? new Map<number, Tunnel[]>();
  const ways =
    known.get(port) ??
    LOOPBACKS.map(
      (host, index) => new Tunnel(master, `${host}:${port}`, `${master.socket}-${port}.${index}`),
    );
  tunnels.set(master, known.set(port, ways));
  const refusals: string[] = [];
  for (const way of ways) {
    const outcome = await way.enter();
    if (typeof outcome === "string") refusals.push(outcome);
    else {
      known.set(port, [way, ...ways.filter((other) => other !== way)]);
      return outcome;
    }
  }
  throw errorOf(port, refusals);
}
