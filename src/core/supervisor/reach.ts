import { setTimeout as delay } from "node:timers/promises";
import type { Channel } from "../../protocol/channel.ts";
import { offerKeyAgent } from "../machine/key-agent.ts";
import type { Profile } from "../store/profile.ts";
import type { CoreOptions } from "./core.ts";
import type { Supervisor } from "./supervisor.ts";
import { connectToSocket } from "./transports/unix-socket.ts";

export type Reached = { channel: Channel } | { supervisor: Supervisor };

/** The core is loaded only when needed, so that a command which finds a supervisor starts quickly. */
export const startSupervisor = async (options: CoreOptions): Promise<Supervisor | null> =>
  (await import("./supervisor.ts")).Supervisor.start(options);

export const loadProfile = async (environment: NodeJS.ProcessEnv): Promise<Profile> =>
  (await import("../store/profile.ts")).openProfile(environment);

/** Connect, else lock. Null if all that time something held the lock and did not listen. */
export async function reachSupervisor(options: CoreOptions, patienceMs: number): Promise<Reached | null> {
  await offerKeyAgent(options.environment);
  const deadline = performance.now() + patienceMs;
  do {
    const channel = await connectToSocket(options.profile.socket);
    if (channel) return { channel };
    const supervisor = await startSupervisor(options);
    if (supervisor) return { supervisor };
    // At random, since two who ask for the lock at the same instant can both be refused.
    await delay(20 + Math.random() * 60);
  } while (performance.now() < deadline);
  return null;
}
