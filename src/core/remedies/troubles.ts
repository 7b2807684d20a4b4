import type { TakeOverParts } from "../lifecycle/take-over.ts";
import { listedServer, type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import { listedSessions } from "../tmux/session.ts";
import { logoutTrouble, sharedUnitTrouble } from "./logout.ts";
import { type MoveParts, oldServerTroubles, unfinishedMoves } from "./move-over.ts";
import { otherProfileTrouble } from "./other-profile.ts";
import type { Trouble } from "./trouble.ts";

function loginTroubles(parts: MoveParts, handle: MachineHandle): Trouble[] {
  const logins = handle.logins.kept;
  // What was kept of another server says nothing of this one.
  if (!logins || logins.serverPid !== listedServer(handle)) return [];
  return [logoutTrouble(parts, handle, logins) ?? [], sharedUnitTrouble(parts, handle, logins) ?? []].flat();
}

/** From what was last read. It reads nothing itself. */
export function troublesOn(parts: MoveParts & TakeOverParts, handle: MachineHandle): Trouble[] {
  const ofServers = [...oldServerTroubles(parts, handle), ...loginTroubles(parts, handle)];
  return [...otherProfileTrouble(parts, handle), ...ofServers, ...unfinishedMoves(parts, handle, ofServers)];
}

/** Looks afresh. What cannot be read here is a finding of `doctor`'s own checks. */
export async function findTroubles(
  parts: MoveParts & TakeOverParts,
  handle: MachineHandle,
): Promise<Trouble[]> {
  const sessions = listedSessions(await handle.observer.list());
  await Promise.allSettled([
    refreshLogins(handle),
    ...sessions.map((session) => handle.tmux.compareVersions(session)),
  ]);
  return troublesOn(parts, handle);
}
