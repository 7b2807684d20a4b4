import type { AgentLibrary } from "../agents/library.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { Store } from "../store/store.ts";
import { SharedRead } from "../support/queues.ts";

type Parts = Pick<Store, "layout" | "isOpen"> & { agents: AgentLibrary; states: NodeStates };

/**
 * Puts deleted hooks back for the sessions that run already: when a turn begins, since its end calls one, and whenever
 * the function that it returns is called, for the agents that are yet to be typed.
 */
export function keepKit({ layout, agents, states, isOpen }: Parts, { machine, tracker }: MachineHandle) {
  const repairs = new SharedRead<void, void>(async () => {
    if (!isOpen() || !layout.nodesOn(machine.id).some((node) => states.isAwake(node))) return;
    // The next start warns of the cause, and so does `doctor`.
    await agents.equip(machine).catch(() => {});
  });
  tracker.turned.listen(({ to }) => to === "working" && void repairs.get());
  return () => repairs.get();
}
