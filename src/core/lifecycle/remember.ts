import { isDeepStrictEqual } from "node:util";
import type { Resumption, RunningAgent } from "../agents/running-agent.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";

/** Keeps a node's conversation among the recently ended, so that no id is ever simply dropped. */
function archiveConversation(
  { layout, ended, clock }: Core,
  { resumption, session, title, projectId }: StoredNode,
): void {
  if (!resumption?.conversation) return;
  const entry = {
    machine: session.machine,
    title,
    project: layout.project(projectId).name,
    endedAt: clock.now(),
  };
  ended.add({ ...entry, resumption: { ...resumption, conversation: resumption.conversation } });
}

export function replaceResumption(core: Core, node: StoredNode, resumption: Resumption | null): void {
  if (isDeepStrictEqual(node.resumption, resumption)) return;
  if (node.resumption?.conversation !== resumption?.conversation) archiveConversation(core, node);
  core.layout.saveNodes({ ...node, resumption });
}

export function removeNode(core: Core, nodeId: string): void {
  archiveConversation(core, core.layout.node(nodeId));
  core.layout.removeNode(nodeId);
}

/** An agent that is still opening the conversation that it was given has not left it. */
export function resumptionOf(running: RunningAgent, { resumption }: StoredNode): Resumption | null {
  const isStillResuming =
    running.turn === "unknown" &&
    !running.conversation &&
    running.found.args.includes(resumption?.conversation ?? "\0");
  return isStillResuming ? resumption : running.resumption;
}

/** Stores how to resume each node's agent as soon as that is known, and whenever it changes. */
export function rememberAgents(core: Core, { machine, tracker }: MachineHandle): void {
  const update = (session: TmuxSession, decide: (node: StoredNode) => Resumption | null) => {
    const node = core.layout.nodeOf({ ...session, machine: machine.id });
    if (!node || core.role === "read-only" || core.states.isChanging(node.id)) return;
    try {
      replaceResumption(core, node, decide(node));
    } catch (error) {
      // Sleep writes it again, and refuses if it cannot.
      core.report("storing a conversation", error);
    }
  };

  tracker.changed.listen((session) =>
    update(session, (node) => {
      const running = tracker.agentOf(session.life);
      return running ? resumptionOf(running, node) : node.resumption;
    }),
  );
  tracker.vacated.listen((session) => update(session, () => null));
}
