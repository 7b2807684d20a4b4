import { join } from "node:path";
import { Client } from "../../protocol/client.ts";
import type { Check } from "../../protocol/operations/machines.ts";
import { borrow } from "../machine/machines.ts";
import { runSelfTest, type SelfTestOptions, type Supervise } from "../self-test/run.ts";
import { openProfile } from "../store/profile.ts";
import type { StartSupervisor } from "./core.ts";
import { channelPair } from "./transports/channels.ts";

/** As for a lone command, it listens on no socket and runs no timers. */
const superviseWith =
  (start: StartSupervisor): Supervise =>
  async (folder, local, tested) => {
    const environment = { HOME: folder, MOORAGE_HOME: join(folder, "profile") };
    const profile = openProfile(environment);
    const supervisor = await start({
      profile,
      environment,
      role: "command",
      machine: local,
      borrowed: borrow(tested),
    });
    if (!supervisor) throw new Error("Another process holds the private profile.");
    const [near, far] = channelPair();
    supervisor.accept(far);
    return { client: new Client(near, "command"), stop: () => supervisor.stop() };
  };

/** Tries Moorage out on a machine, through a supervisor of its own. */
export const selfTest = (start: StartSupervisor, options: SelfTestOptions): Promise<Check[]> =>
  runSelfTest(superviseWith(start), options);
