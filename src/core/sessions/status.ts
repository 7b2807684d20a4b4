import { indexBy } from "../../protocol/collections.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import { listedSessions, type TmuxSession } from "../machine/snapshot.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Core } from "../supervisor/core.ts";
import { isOursToShow } from "../tmux/listing.ts";
import type { Claimed } from "./claims.ts";
import type { MachineHandle } from "./machines.ts";

type Shared = Claimed & Pick<Session, "name" | "ref" | "agent" | "turn" | "lastActiveAt">;

/** The facts that the panel, the sidebar and the command line all give for a live session. */
export function sharedFacts(core: Core, { machine, tracker }: MachineHandle, session: TmuxSession): Shared {
  const { name, socket, life } = session;
  const running = tracker.agentOf(life);
  return {
    name,
    ref: { machine: machine.id, socket, name, life },
    ...core.claims.of(machine.id, session),
    agent: running?.presence ?? null,
    turn: running?.turn ?? null,
    lastActiveAt: core.activity.lastActiveAt(life),
  };
}

function liveStatus(core: Core, handle: MachineHandle, session: TmuxSession): SessionStatus {
  const facts = sharedFacts(core, handle, session);
  return Object.assign(facts, {
    projectId: facts.nodeId && core.layout.node(facts.nodeId).projectId,
    machine: handle.machine.label,
    memoryBytes: handle.observer.memoryOf(session.life),
    asleep: false,
    watched: core.attention.isWatched(session),
    unread: core.attention.unread(session.life),
    finishing: core.finishing.has(session.life),
    outOfMemoryAt: core.outOfMemory.markedAt(session.life),
  });
}

/** A node whose session is not listed: asleep, starting, or out of reach and then as it was last seen. */
function nodeStatus(core: Core, { machine, tracker }: MachineHandle, node: StoredNode): SessionStatus {
  const asleep = core.states.of(node).state === "asleep";
  const { name, life } = node.session;
  const running = asleep ? null : tracker.agentOf(life);
  return {
    name,
    ref: node.session,
    claim: "node",
    nodeId: node.id,
    title: node.title,
    projectId: node.projectId,
    project: core.layout.project(node.projectId).name,
    machine: machine.label,
    agent: running?.presence ?? null,
    turn: running?.turn ?? null,
    lastActiveAt: core.activity.lastActiveAt(life),
    memoryBytes: null,
    asleep,
    watched: false,
    unread: asleep ? null : core.attention.unread(life),
    finishing: false,
    outOfMemoryAt: core.outOfMemory.markedAt(life),
  };
}

/** From what was last read: nodes in their order, and then the sessions that have none. */
export function statusesOn(core: Core, handle: MachineHandle): SessionStatus[] {
  const { listings } = handle.observer;
  const unclaimed = indexBy(
    listings ? listedSessions(listings).filter(isOursToShow) : [],
    ({ life }) => life,
  );
  const nodes = core.layout.nodes().filter(({ session }) => session.machine === handle.machine.id);
  const ofNodes = nodes.map((node) => {
    const session = unclaimed.get(node.session.life);
    unclaimed.delete(node.session.life);
    return session ? liveStatus(core, handle, session) : nodeStatus(core, handle, node);
  });
  return [...ofNodes, ...[...unclaimed.values()].map((session) => liveStatus(core, handle, session))];
}
