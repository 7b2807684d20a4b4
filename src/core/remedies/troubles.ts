import { listedSessions } from "../machine/snapshot.ts";
import { keptLogins, listedServer, refreshLogins } from "../sessions/kept-logins.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import { logoutTrouble, sharedUnitTrouble } from "./logout.ts";
import { unfinishedMoves } from "./move-over.ts";
import { oldServerTroubles } from "./old-server.ts";
import { otherProfileTrouble } from "./other-profile.ts";
import type { Trouble } from "./trouble.ts";

function loginTroubles(core: Core, handle: MachineHandle): Trouble[] {
  const logins = keptLogins(core, handle);
  // What was kept of another server says nothing of this one.
  if (!logins || logins.serverPid !== listedServer(handle)) return [];
  return [logoutTrouble(core, handle, logins) ?? [], sharedUnitTrouble(core, handle, logins) ?? []].flat();
}

/** From what was last read. It reads nothing itself. */
export function troublesOn(core: Core, handle: MachineHandle): Trouble[] {
  const ofServers = [...oldServerTroubles(core, handle), ...loginTroubles(core, handle)];
  return [...otherProfileTrouble(core, handle), ...ofServers, ...unfinishedMoves(core, handle, ofServers)];
}

/** Looks afresh. What cannot be read here is a finding of `doctor`'s own checks. */
export async function findTroubles(core: Core, handle: MachineHandle): Promise<Trouble[]> {
  const sessions = listedSessions(await handle.observer.list());
  await Promise.allSettled([
    refreshLogins(core, handle),
    ...sessions.map((session) => handle.tmux.compareVersions(session)),
  ]);
  return troublesOn(core, handle);
}
