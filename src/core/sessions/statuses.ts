import { indexBy } from "../../protocol/collections.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Layout } from "../store/layout.ts";
import { isOursToShow, type TmuxSession } from "../tmux/session.ts";
import type { Activity } from "./activity.ts";
import type { Attention } from "./attention.ts";
import type { Claimed, Claims } from "./claims.ts";
import type { Finishing } from "./finishing.ts";
import type { MachineHandle } from "./handle.ts";
import type { NodeStates } from "./node-states.ts";
import type { OutOfMemory } from "./out-of-memory.ts";

type Parts = {
  layout: Layout;
  claims: Claims;
  states: NodeStates;
  activity: Activity;
  attention: Attention;
  finishing: Finishing;
  outOfMemory: OutOfMemory;
};

/** What is shown of each session between two reads. It reads nothing itself, and nothing acts on it. */
export class Statuses {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Nodes in their order, and then the sessions that have none. */
  on(handle: MachineHandle): SessionStatus[] {
    const { layout, claims, states } = this.#parts;
    const { machine, observer } = handle;
    const unclaimed = indexBy(observer.sessions.filter(isOursToShow), ({ run }) => run);
    const ofNodes = layout.nodesOn(machine.id).map((node) => {
      const listed = unclaimed.get(node.session.run);
      unclaimed.delete(node.session.run);
      if (listed) return this.#ofListed(handle, listed);
      // Asleep, starting, or out of reach and then as it was last seen.
      const status = this.#describe(handle, node.session, claims.ofNode(node));
      return states.of(node).state === "asleep"
        ? { ...status, asleep: true, agent: null, turn: null, unread: null }
        : status;
    });
    return [...ofNodes, ...[...unclaimed.values()].map((listed) => this.#ofListed(handle, listed))];
  }

  #ofListed(handle: MachineHandle, listed: TmuxSession): SessionStatus {
    const { claims, attention, finishing } = this.#parts;
    const { socket, name, run } = listed;
    const { id } = handle.machine;
    return Object.assign(this.#describe(handle, { machine: id, socket, name, run }, claims.of(id, listed)), {
      memoryBytes: handle.observer.memoryOf(run),
      watched: attention.isWatched(listed),
      finishing: finishing.has(run),
    });
  }

  #describe({ machine, tracker }: MachineHandle, ref: SessionRef, claimed: Claimed): SessionStatus {
    const { layout, activity, attention, outOfMemory } = this.#parts;
    const running = tracker.agentOf(ref.run);
    return Object.assign(claimed, {
      name: ref.name,
      ref,
      projectId: claimed.nodeId && layout.node(claimed.nodeId).projectId,
      machine: machine.label,
      agent: running?.presence ?? null,
      turn: running?.turn ?? null,
      lastActiveAt: activity.lastActiveAt(ref.run),
      unread: attention.unread(ref.run),
      outOfMemoryAt: outOfMemory.markedAt(ref.run),
      memoryBytes: null,
      asleep: false,
      watched: false,
      finishing: false,
    });
  }
}
