import { readClaims } from "../../sessions/claims.ts";
import { FULL, findSession } from "../../sessions/observer.ts";
import { describeSessions } from "../../sessions/sweep.ts";
import { groupBy } from "../../support/collections.ts";
import type { Handler } from "../handler.ts";

export const sessionPreview: Handler<"session.preview"> = async (core, { sessions }) => {
  const byMachine = [...groupBy(sessions, ({ machine }) => machine)].map(async ([machine, refs]) => {
    const observation = await core.machines.get(machine).observer.observe(FULL);
    const found = refs.flatMap((ref) => findSession(observation.listings, ref) ?? []);
    return describeSessions(await readClaims(core, machine), machine, observation, found);
  });
  return { sessions: (await Promise.all(byMachine)).flat() };
};
