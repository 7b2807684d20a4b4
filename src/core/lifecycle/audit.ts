import { listedSessions } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";

/** How long a session's name is remembered, in case a stray of it turns up. */
const REMEMBER_ENDED_MS = 30 * 24 * 3600_000;

/** Drops entries whose process is gone, a zombie or not ours, and closes out sessions that have died. */
export async function audit({ ledger, clock }: Core, { machine, observer }: MachineHandle): Promise<void> {
  // Taken first: whatever is written during the reads below is newer than they are.
  const processes = ledger.processes(machine.id);
  const sessions = [...ledger.records(machine.id).sessions.values()];

  const [outcomes, listings] = await Promise.all([machine.signal(processes, [0]), observer.list()]);
  const living = new Set(listedSessions(listings).map(({ life }) => life));
  ledger.prune(machine.id, {
    gone: processes.filter((_, index) => outcomes[index] !== "sent"),
    ended: sessions
      .filter(({ socket, life }) => listings[socket].ok && !living.has(life))
      .map(({ life }) => life),
    now: clock.now(),
    forgetBefore: clock.now() - REMEMBER_ENDED_MS,
  });
}
