import { SOCKETS } from "../../protocol/places.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Session, Sweep } from "../../protocol/sessions.ts";
import { breakdownOf, holdingsOf, largestFirst, straysOf } from "../accounting/totals.ts";
import { listedSessions, type TmuxSession } from "../machine/snapshot.ts";
import type { Core } from "../supervisor/core.ts";
import { type Claims, readClaims } from "./claims.ts";
import type { MachineHandle } from "./machines.ts";
import type { Observation } from "./observer.ts";

/** Joins what sessions hold with who claims them. Without a process table, the holdings are null. */
export function describeSessions(
  claims: Claims,
  machine: string,
  { account }: Observation,
  sessions: TmuxSession[],
): Session[] {
  const groups = account.ok ? account.groups : null;
  const counted = new Set(
    [...(groups?.values() ?? [])].flatMap(({ members }) => members.map(({ row }) => row.pid)),
  );
  return sessions
    .map((session): Session => {
      const { name, socket, life } = session;
      return {
        name,
        socket,
        ref: { machine, socket, name, life },
        ...claims.of(session),
        attached: session.clients > 0,
        lastActiveAt: session.lastOutputAt,
        agent: null,
        ...holdingsOf(groups?.get(life), (pid) => counted.has(pid)),
      };
    })
    .sort(largestFirst);
}

/** Throws unless the list can be believed: an empty one only if both sockets said so. */
export async function describeSweep(
  core: Core,
  { machine }: MachineHandle,
  observation: Observation,
): Promise<Sweep> {
  const { listings, memory, unrecorded } = observation;
  const sessions = listedSessions(listings).filter(({ name, stamp }) => name.startsWith("nt-") || stamp);
  const failures = SOCKETS.flatMap((socket) => {
    const listing = listings[socket];
    return listing.ok ? [] : [{ socket, reason: listing.reason }];
  });
  if (failures.length > 0 && sessions.length === 0) {
    throw new Error([...new Set(failures.map(({ reason }) => reason))].join(" "));
  }
  const account = unwrap(observation.account);
  const complete = failures.length === 0;
  const claims = await readClaims(core, machine.id);

  return {
    machine: machine.label,
    memory: memory.ok ? memory.memory : null,
    sessions: describeSessions(claims, machine.id, observation, sessions),
    strays: complete ? straysOf(account) : null,
    breakdown: complete && memory.ok ? breakdownOf(account, memory.memory) : null,
    warnings: [
      ...failures.map(({ socket, reason }) => `Sessions on ${socket} are missing from this list. ${reason}`),
      ...(memory.ok ? [] : [`The machine's memory could not be read. ${memory.reason}`]),
      ...claims.doubts,
      ...core.settings.problems(),
      ...(unrecorded ? [`The ledger could not be written: ${unrecorded}`] : []),
    ],
    sweptAt: core.clock.now(),
  };
}
