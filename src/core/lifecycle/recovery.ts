import { isReachable } from "../machine/machine.ts";
import type { Core } from "../supervisor/core.ts";
import { settleChosenEnding } from "./end-chosen.ts";
import { settleSessionEnding } from "./end-session.ts";

/** Finishes or cancels every ending that was begun and not settled. One that cannot be decided now stays. */
export async function settleEndings(core: Core): Promise<void> {
  const reachable = core.machines.all().flatMap(({ machine }) => (isReachable(machine) ? machine.id : []));
  await Promise.allSettled(
    core.ledger
      .unsettledEndings()
      .filter(({ intent }) =>
        reachable.includes(intent.kind === "session" ? intent.session.machine : intent.machine),
      )
      .map(({ id, intent }) =>
        intent.kind === "session"
          ? settleSessionEnding(core, id, intent)
          : settleChosenEnding(core, id, intent),
      ),
  );
}

/** Clears up after a supervisor that was killed. Whoever holds the lock knows that no other's helper is in use. */
export async function recover(core: Core): Promise<void> {
  const { machine } = core.machines.local;
  const helpers = core.ledger.processes(machine.id).filter(({ role }) => role === "helper");
  await Promise.all([machine.signal(helpers, ["SIGKILL"]), settleEndings(core)]);
}
