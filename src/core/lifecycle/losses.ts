import { z } from "zod";
import { plural } from "../../protocol/format.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";

type Parts = Pick<Store, "layout" | "ledger" | "log"> & {
  states: NodeStates;
  report(task: string, error: unknown): void;
};

const MOST_NAMED = 10;

/** Logs each run that is over although we did not end it, once, and also if that happened while no supervisor ran. */
export function logLosses({ layout, ledger, log, states, report }: Parts, handle: MachineHandle): void {
  const machine = handle.machine.id;
  const logged = layout.kept(`over:${machine}`, z.array(z.string()), []);

  /** Sessions that vanish together, as when their server dies, are one line. */
  function logLost(lost: StoredNode[]): void {
    const [first, more] = lost;
    if (!first) return;
    const names = lost.slice(0, MOST_NAMED).map((node) => `“${layout.nameOf(node)}”`);
    if (lost.length > MOST_NAMED) names.push(`${lost.length - MOST_NAMED} more`);
    const what = more ? { machine, name: plural(lost.length, "session") } : first.session;
    const reason = `tmux no longer has ${more ? new Intl.ListFormat("en").format(names) : "it"}.`;
    log.add({ ...what, action: "lost", title: null, by: "something outside Moorage", reason, bytes: null });
  }

  function look(): void {
    const [nodes, known] = [layout.nodesOn(machine), new Set(logged.get())];
    const hasRun = ({ session }: StoredNode) => ledger.records(machine).sessions.get(session.run)?.id;
    const isOver = (node: StoredNode) => ["asleep", "exited"].includes(states.of(node).state);
    const candidates = nodes.filter(
      (node) => !node.sleep && !known.has(node.session.run) && isOver(node) && hasRun(node),
    );
    if (candidates.length === 0) return;
    // An ending of ours that could not be confirmed gets its line when it is settled.
    const ending = new Set(
      ledger
        .unsettledEndings()
        .flatMap(({ intent }) => (intent.kind === "session" ? intent.session.run : [])),
    );
    const over = candidates.filter(({ session }) => !ending.has(session.run));
    const runs = nodes.filter((node) => known.has(node.session.run) || over.includes(node));
    logged.set(runs.map(({ session }) => session.run));
    for (const node of over.filter((node) => states.sessionOf(node))) {
      const reason = states.of(node).note ?? "";
      log.add({
        ...node.session,
        action: "exit",
        title: null,
        by: "the session itself",
        reason,
        bytes: null,
      });
    }
    logLost(over.filter((node) => !states.sessionOf(node)));
  }

  handle.observer.listed.listen(() => {
    try {
      look();
    } catch (error) {
      report("the log", error);
    }
  });
}
