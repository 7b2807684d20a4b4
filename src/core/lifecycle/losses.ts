import { plural } from "../../protocol/format.ts";
import type { RunId } from "../../protocol/names.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";

type Report = (task: string, error: unknown) => void;

/** Sessions that vanish together, as when their server dies, are one line in the log. */
export function logLosses(
  { layout, log, states, report }: Pick<Store, "layout" | "log"> & { states: NodeStates; report: Report },
  { machine, observer }: MachineHandle,
): void {
  let living = new Set<RunId>();
  observer.listed.listen(() => {
    const nodes = layout.nodesOn(machine.id);
    const isAsleep = (node: StoredNode) => states.of(node).state === "asleep";
    const lost = nodes.filter((node) => living.has(node.session.run) && !node.sleep && isAsleep(node));
    const mayLive = (node: StoredNode) =>
      states.sessionOf(node) ?? (living.has(node.session.run) && !isAsleep(node));
    living = new Set(nodes.filter(mayLive).map(({ session }) => session.run));
    const [first, more] = lost;
    if (!first) return;
    const what = more
      ? { name: plural(lost.length, "session"), title: null }
      : { name: first.session.name, title: first.title };
    const cause = { by: "something outside Moorage", reason: "tmux no longer has it." };
    try {
      log.add({ ...what, ...cause, action: "lost", machine: machine.id, bytes: null });
    } catch (error) {
      report("the log", error);
    }
  });
}
