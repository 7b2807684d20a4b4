import type { Channel } from "../../protocol/channel.ts";
import { reasonOf } from "../../protocol/reply.ts";
import { openProfile } from "../store/profile.ts";
import { KeyedQueue } from "../support/keyed-queue.ts";
import { type Reached, reachSupervisor } from "./reach.ts";
import type { Supervisor } from "./supervisor.ts";
import { refuse, relay } from "./transports/channels.ts";

const PATIENCE_MS = 15_000;

/** Leads windows to the profile's supervisor. If there is none, or it dies, this process becomes it. */
export class Gateway {
  readonly #environment: NodeJS.ProcessEnv;
  readonly #inTurn = new KeyedQueue();
  #supervisor: Supervisor | null = null;
  #stopped = false;

  constructor(environment: NodeJS.ProcessEnv) {
    this.#environment = environment;
  }

  /** Makes sure of a supervisor before any window asks, and throws if there can be none. */
  async warmUp(): Promise<void> {
    const reached = await this.#reach();
    if ("channel" in reached) reached.channel.close();
  }

  async connect(window: Channel): Promise<void> {
    try {
      const reached = await this.#reach();
      if ("channel" in reached) relay(window, reached.channel);
      else reached.supervisor.accept(window);
    } catch (error) {
      refuse(window, reasonOf(error));
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#supervisor?.stop();
    this.#supervisor = null;
  }

  #reach(): Promise<Reached> {
    return this.#inTurn.run("reach", async () => {
      if (this.#stopped) throw new Error("Moorage is quitting.");
      if (this.#supervisor) return { supervisor: this.#supervisor };
      const environment = this.#environment;
      const reached = await reachSupervisor(
        { profile: openProfile(environment), role: "resident", environment },
        PATIENCE_MS,
      );
      if (!reached)
        throw new Error(
          "Another Moorage process holds this profile and does not answer. Continue or end it, and try again.",
        );
      if ("supervisor" in reached) this.#supervisor = reached.supervisor;
      return reached;
    });
  }
}
