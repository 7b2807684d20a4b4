import { groupBy } from "../../../protocol/collections.ts";
import { checkTranscripts } from "../../sessions/candidates.ts";
import { FULL, findSession } from "../../sessions/observer.ts";
import { describeSessions } from "../../sessions/sweep.ts";
import type { Handler } from "../handler.ts";

export const sessionPreview: Handler<"session.preview"> = async (core, { sessions }) => {
  const byMachine = [...groupBy(sessions, ({ machine }) => machine)].map(async ([machine, refs]) => {
    const handle = core.machines.get(machine);
    const [observation] = await Promise.all([handle.observer.observe(FULL), core.claims.refresh(machine)]);
    const lives = refs.flatMap((ref) => findSession(observation.listings, ref)?.life ?? []);
    await handle.tracker.refresh();
    await checkTranscripts(handle, lives);
    return (await describeSessions(core, handle, observation)).filter(({ ref }) => lives.includes(ref.life));
  });
  return { sessions: (await Promise.all(byMachine)).flat() };
};
