import { unwrap } from "../../../protocol/reply.ts";
import { otherProfileWarnings } from "../../remedies/other-profile.ts";
import { checkListings } from "../../sessions/listings.ts";
import { CHEAP } from "../../sessions/observer.ts";
import { lookForMemoryKills } from "../../sessions/out-of-memory.ts";
import { ownerOf } from "../../sessions/ownership.ts";
import { statusesOn } from "../../sessions/status.ts";
import type { Handler } from "../handler.ts";

export const machineStatus: Handler<"machine.status"> = async (core, { machine, owners }) => {
  const handle = core.machines.get(machine);
  const [observation, doubts] = await Promise.all([
    handle.observer.observe(CHEAP),
    core.claims.refresh(machine),
  ]);
  const missing = checkListings(observation);
  unwrap(observation.account);
  await Promise.all([handle.tracker.refresh(), lookForMemoryKills(core, handle)]);
  const sessions = statusesOn(core, handle).map((status) =>
    owners ? { ...status, owner: ownerOf(core, status) } : status,
  );
  return { sessions, warnings: [...missing, ...doubts, ...otherProfileWarnings(core, handle)] };
};
