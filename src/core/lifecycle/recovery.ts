import { isReachable } from "../machine/link.ts";
import type { Fleet, MachineHandle } from "../sessions/handle.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { listedSessions } from "../tmux/session.ts";
import { settleChosenEnding } from "./end-chosen.ts";
import type { Endings } from "./end-session.ts";
import { settleImport } from "./outside/ending.ts";

type Parts = Pick<Store, "ledger" | "settings"> & { machines: Fleet; endings: Endings; isResident: boolean };

/**
 * Finishes or cancels every ending that was begun and not settled. One that cannot be decided now stays.
 * A lone command was asked for something else, so it ends nothing that began after the ending was written down.
 */
export async function settleEndings(parts: Parts): Promise<void> {
  const { ledger, machines, endings, isResident: forks } = parts;
  await Promise.allSettled(
    ledger.unsettledEndings().map(async ({ id, intent }) => {
      const handle = machines.get(intent.kind === "session" ? intent.session.machine : intent.machine);
      if (!isReachable(handle.machine)) return;
      if (intent.kind === "session") await endings.settle(handle, { id, intent, forks });
      else if (intent.kind === "import") await settleImport(parts, handle, { id, intent, forks });
      else await settleChosenEnding(parts, handle, { id, intent, forks });
    }),
  );
}

/** Clears up after a supervisor that was killed. Whoever holds the lock knows that no other's helper is in use. */
export async function recover(parts: Parts): Promise<void> {
  const { machine } = parts.machines.local;
  const helpers = parts.ledger.processes(machine.id).filter(({ role }) => role === "helper");
  await Promise.all([machine.signal(helpers, ["SIGKILL"]), settleEndings(parts)]);
}

/** Drops entries whose process is gone, a zombie or not ours, and closes out sessions that have died. */
export async function audit(ledger: Ledger, { machine, observer }: MachineHandle): Promise<void> {
  // Taken first: whatever is written during the reads below is newer than they are.
  const processes = ledger.processes(machine.id);
  const sessions = [...ledger.records(machine.id).sessions.values()];
  const [outcomes, listings] = await Promise.all([machine.signal(processes, [0]), observer.list()]);
  const living = new Set(listedSessions(listings).map(({ run }) => run));
  ledger.prune(machine.id, {
    gone: processes.filter((_, index) => outcomes[index] !== "sent"),
    ended: sessions
      .filter(({ socket, run }) => listings[socket].ok && !living.has(run))
      .map(({ run }) => run),
  });
}
