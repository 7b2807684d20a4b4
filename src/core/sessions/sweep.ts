import { setImmediate as nextTurn } from "node:timers/promises";
import { indexBy } from "../../protocol/collections.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Session, Sweep } from "../../protocol/sessions.ts";
import { memberRows } from "../accounting/targets.ts";
import { breakdownOf, holdingsOf, largestFirst, straysOf } from "../accounting/totals.ts";
import { listedSessions } from "../machine/snapshot.ts";
import { pressureOf } from "../policy/pressure.ts";
import { whyLossy, whyNotOurs } from "../policy/spare.ts";
import { conditionsOn, judgeObserved } from "../reclaiming/reaper.ts";
import { otherProfileWarnings } from "../remedies/other-profile.ts";
import type { Core } from "../supervisor/core.ts";
import { checkListings } from "./listings.ts";
import type { MachineHandle } from "./machines.ts";
import type { Observation } from "./observer.ts";
import { sharedFacts } from "./status.ts";

/** Joins what sessions hold with who claims them and why they are kept. Without a table, holdings are null. */
export async function describeSessions(
  core: Core,
  handle: MachineHandle,
  observation: Observation,
): Promise<Session[]> {
  await handle.tracker.caughtUp();
  const verdicts = [...judgeObserved(core, handle, observation)];
  await nextTurn();
  const groups = observation.account.ok ? observation.account.groups : null;
  const counted = new Set(memberRows([...(groups?.values() ?? [])]).map(({ pid }) => pid));
  const listed = indexBy(listedSessions(observation.listings), ({ life }) => life);
  return verdicts
    .flatMap(([candidate, verdict]) => {
      const session = listed.get(candidate.ref.life);
      if (!session) return [];
      const sleepRefusal = whyNotOurs(candidate, "all") ?? whyLossy(candidate);
      const own = { socket: session.socket, attached: session.clients > 0, verdict, sleepRefusal };
      return Object.assign(
        sharedFacts(core, handle, session),
        own,
        holdingsOf(groups?.get(session.life), (pid) => counted.has(pid)),
      );
    })
    .sort(largestFirst);
}

/** Throws unless the list can be believed: an empty one only if both sockets said so. */
export async function describeSweep(
  core: Core,
  handle: MachineHandle,
  observation: Observation,
): Promise<Sweep> {
  const { memory: read, unrecorded } = observation;
  const missing = checkListings(observation);
  const account = unwrap(observation.account);
  const memory = read.ok ? read.memory : null;
  const doubts = await core.claims.refresh(handle.machine.id);
  const sessions = await describeSessions(core, handle, observation);
  await nextTurn();

  const { warningForMs, settings } = conditionsOn(core, handle, memory);
  const isComplete = Object.values(observation.listings).every(({ ok }) => ok);
  return {
    machine: handle.machine.label,
    memory,
    pressure: pressureOf(memory, warningForMs, settings)?.reason ?? null,
    sessions,
    strays: isComplete ? straysOf(account) : null,
    breakdown: isComplete && memory ? breakdownOf(account, memory) : null,
    warnings: [
      ...missing,
      ...(read.ok ? [] : [`The machine's memory could not be read. ${read.reason}`]),
      ...doubts,
      ...otherProfileWarnings(core, handle),
      ...core.settings.problems(),
      ...(unrecorded ? [`The ledger could not be written: ${unrecorded}`] : []),
    ],
    sweptAt: core.clock.now(),
  };
}
