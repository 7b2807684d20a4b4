import { plural } from "../../protocol/format.ts";
import { findJob } from "../accounting/jobs.ts";
import { reconcileOnConnect } from "../lifecycle/reconnect.ts";
import { rememberAgents } from "../lifecycle/remember.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { followServers } from "./kept-logins.ts";
import type { MachineHandle } from "./machines.ts";

/** The idle clock restarts when a job ends. */
function noteJobs(core: Core, { tracker }: MachineHandle): void {
  tracker.applied.listen(({ account }) => {
    for (const [life, group] of account.ok ? account.groups : []) {
      if (group.origin.live)
        core.activity.seeJob(
          life,
          findJob(
            group,
            tracker.agentsOf(life).map(({ found }) => found.row),
          ) !== null,
        );
    }
  });
}

/** Sessions that vanish together, as when their server dies, are one line in the log. */
function logLosses(core: Core, { machine, observer }: MachineHandle): void {
  let living = new Set<string>();
  observer.listed.listen(() => {
    const nodes = core.layout.nodes().filter(({ session }) => session.machine === machine.id);
    const isAsleep = (node: StoredNode) => core.states.of(node).state === "asleep";
    const lost = nodes.filter((node) => living.has(node.session.life) && !node.sleep && isAsleep(node));
    living = new Set(
      nodes
        .filter((node) => core.states.sessionOf(node) ?? (living.has(node.session.life) && !isAsleep(node)))
        .map(({ session }) => session.life),
    );
    const [first, more] = lost;
    if (!first || core.role !== "resident") return;
    const what = more
      ? { name: plural(lost.length, "session"), title: null }
      : { name: first.session.name, title: first.title };
    try {
      core.log.add({
        ...what,
        action: "lost",
        machine: machine.id,
        by: "something outside Moorage",
        reason: "tmux no longer has it.",
        bytes: null,
      });
    } catch (error) {
      core.report("the log", error);
    }
  });
}

/** Everything that is kept up to date from what a machine's reader sees. */
export function followMachine(core: Core, handle: MachineHandle): void {
  core.attention.follow(handle);
  rememberAgents(core, handle);
  noteJobs(core, handle);
  logLosses(core, handle);
  followServers(core, handle);
  reconcileOnConnect(core, handle);
}
