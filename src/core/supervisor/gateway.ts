import { setTimeout as delay } from "node:timers/promises";
import type { Channel } from "../../protocol/channel.ts";
import { Client } from "../../protocol/client.ts";
import { type ClientKind, RestartRequest } from "../../protocol/messages.ts";
import { attempt, reasonOf } from "../../protocol/reply.ts";
import { HEARTBEAT_MS } from "../sessions/claimants.ts";
import { openProfile } from "../store/profile.ts";
import { KeyedQueue } from "../support/queues.ts";
import { type Reached, reachSupervisor } from "./reach.ts";
import { restartSupervisor } from "./restart.ts";
import type { Supervisor } from "./supervisor.ts";
import { channelPair, refuse, relay, withFirstMessage } from "./transports/channels.ts";

const PATIENCE_MS = 15_000;
const HELLO_TIMEOUT_MS = 3000;
const QUIT_PATIENCE_MS = 10_000;
const RETRY_MS = { afterClose: 100, afterRefusal: 5000 };

const WEDGED =
  "Another Moorage process holds this profile and does not answer. Continue or end it, and try again.";

/** Leads windows to the profile's supervisor. If there is none, or it dies, this process becomes it. */
export class Gateway {
  readonly #environment: NodeJS.ProcessEnv;
  readonly #relaunch: () => void;
  readonly #inTurn = new KeyedQueue();
  /** By the channel to a supervisor in another process. */
  readonly #relays = new Map<Channel, Promise<unknown>>();
  #supervisor: Supervisor | null = null;
  #standing: Client | null = null;
  readonly #stopping = new AbortController();

  /** `relaunch` arranges for this process to start again, if a restart is about to make it quit. */
  constructor(environment: NodeJS.ProcessEnv, relaunch = () => {}) {
    this.#relaunch = relaunch;
    this.#environment = environment;
  }

  get isSupervisor(): boolean {
    return this.#supervisor !== null;
  }

  /**
   * Stays connected from now on, so that it takes over even with no window open. Throws if there can be no
   * supervisor, or if the one that runs refuses us. One that merely does not answer is waited for.
   */
  async standBy(kind: "daemon" | "command"): Promise<void> {
    const first = await this.#stand(kind);
    void this.#keepStanding(first, kind);
    const hello = await Promise.race([first.ready, delay(HELLO_TIMEOUT_MS, null, { ref: false })]);
    const refusal = hello && !hello.ok && (await first.closed).refusal;
    if (refusal && refusal !== WEDGED) throw new Error(refusal);
  }

  /** A supervisor of another version reads no request, so the one to restart it is taken here. */
  async connect(window: Channel): Promise<void> {
    const opened = await withFirstMessage(window);
    if (!opened) return;
    const request = await attempt(() => ({ wanted: RestartRequest.parse(JSON.parse(opened.first)) }));
    if (!request.ok) return this.#lead(opened.channel);
    const restart = () =>
      restartSupervisor(this.#environment, { wanted: request.wanted, relaunch: this.#relaunch });
    await this.#inTurn.run("restart", restart).then(
      () => window.close(),
      (error) => refuse(window, reasonOf(error)),
    );
  }

  /** Stops once what was typed has been delivered or handed on, or has had its time. */
  async finish(): Promise<void> {
    const overdue = delay(QUIT_PATIENCE_MS, null, { ref: false });
    await Promise.race([this.#supervisor?.core.terminals.delivery(), overdue]);
    this.stop();
    for (const channel of this.#relays.keys()) channel.close();
    await Promise.race([Promise.all(this.#relays.values()), overdue]);
  }

  stop(): void {
    this.#stopping.abort();
    this.#standing?.close();
    this.#supervisor?.stop();
    this.#supervisor = null;
  }

  async #lead(window: Channel, isOwn = false): Promise<void> {
    try {
      const reached = await this.#reach();
      if ("supervisor" in reached) return reached.supervisor.accept(window, isOwn);
      const { channel } = reached;
      const relayed = relay(window, channel, { type: "via", pid: process.pid });
      this.#relays.set(
        channel,
        relayed.then(() => this.#relays.delete(channel)),
      );
    } catch (error) {
      refuse(window, reasonOf(error));
    }
  }

  async #stand(kind: ClientKind): Promise<Client> {
    const [near, far] = channelPair();
    await this.#lead(far, true);
    this.#standing = new Client(near, kind);
    return this.#standing;
  }

  async #keepStanding(first: Client, kind: ClientKind): Promise<void> {
    const { signal } = this.#stopping;
    for (let client = first; !signal.aborted; client = await this.#stand(kind)) {
      const heartbeat =
        kind === "daemon" && !this.#supervisor
          ? setInterval(() => client.announce("heartbeat"), HEARTBEAT_MS)
          : undefined;
      const { refusal } = await client.closed;
      clearInterval(heartbeat);
      await delay(refusal ? RETRY_MS.afterRefusal : RETRY_MS.afterClose, null, { signal }).catch(() => {});
    }
  }

  #reach(): Promise<Reached> {
    return this.#inTurn.run("reach", async () => {
      if (this.#stopping.signal.aborted) throw new Error("Moorage is quitting.");
      if (this.#supervisor?.hasStopped) this.#supervisor = null;
      if (this.#supervisor) return { supervisor: this.#supervisor };
      const environment = this.#environment;
      const reached = await reachSupervisor(
        { profile: openProfile(environment), role: "resident", environment },
        PATIENCE_MS,
      );
      if (!reached) throw new Error(WEDGED);
      if ("supervisor" in reached) this.#supervisor = reached.supervisor;
      return reached;
    });
  }
}
