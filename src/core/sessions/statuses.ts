import { indexBy } from "../../protocol/collections.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Layout, StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { isOursToShow, isRunning, type TmuxSession } from "../tmux/session.ts";
import type { Activity } from "./activity.ts";
import type { Attention } from "./attention.ts";
import type { Claimed, Claims } from "./claims.ts";
import type { Finishing } from "./finishing.ts";
import type { MachineHandle } from "./handle.ts";
import type { NodeStates } from "./node-states.ts";
import type { OutOfMemory } from "./out-of-memory.ts";

type Parts = Pick<Store, "layout" | "marks" | "prompts" | "summaries"> & {
  claims: Claims;
  states: NodeStates;
  activity: Activity;
  attention: Attention;
  finishing: Finishing;
  outOfMemory: OutOfMemory;
};

/** Where its agent works, or else where it starts. */
export const folderOf = ({ tracker }: MachineHandle, node: StoredNode): string =>
  tracker.agentOf(node.session.run)?.process?.folder ?? node.resumption?.folder ?? node.folder;

/** The folder of the worktree of ours that it was started in, or else that its agent is in. */
export function worktreeOf(
  { worktrees }: Layout,
  { session, folder, resumption }: StoredNode,
): string | null {
  const holding = (path: string | undefined) =>
    (path && worktrees.holding(session.machine, path)?.folder) || null;
  return holding(folder) ?? holding(resumption?.folder);
}

/** What is shown of each session between two reads. It reads nothing itself, and nothing acts on it. */
export class Statuses {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Nodes in their order, and then the sessions that have none. */
  on(handle: MachineHandle): SessionStatus[] {
    const { layout, marks, claims, states } = this.#parts;
    const { machine, observer } = handle;
    const { outOfReach } = observer;
    const unclaimed = indexBy((outOfReach ?? observer.sessions).filter(isOursToShow), ({ run }) => run);
    const ofNodes = layout.nodesOn(machine.id).map((node) => {
      const listed = unclaimed.get(node.session.run);
      unclaimed.delete(node.session.run);
      if (listed && !outOfReach) return this.#ofListed(handle, listed);
      // Asleep, starting, or out of reach and then as it was last seen.
      const status = this.#describe(handle, node.session, claims.ofNode(node));
      const { state } = states.of(node);
      status.unreachable = state === "unreachable";
      const wasAsleep = !listed && (node.sleep !== null || outOfReach !== null);
      if (status.unreachable ? !wasAsleep : state !== "asleep") return status;
      const unread = status.unread?.kind === "needs-you" ? null : status.unread;
      return {
        ...status,
        asleep: true,
        agent: null,
        turn: null,
        unread,
        resumes: node.resumption?.agent ?? marks.of(node.id).unstarted?.kind ?? null,
      };
    });
    const unseen = outOfReach && { unreachable: true, memoryBytes: null, watched: false };
    const others = [...unclaimed.values()].map((listed) =>
      Object.assign(this.#ofListed(handle, listed), unseen),
    );
    return [...ofNodes, ...others];
  }

  #ofListed(handle: MachineHandle, listed: TmuxSession): SessionStatus {
    const { claims, attention, finishing } = this.#parts;
    const { socket, name, run } = listed;
    const { id } = handle.machine;
    return Object.assign(this.#describe(handle, { machine: id, socket, name, run }, claims.of(id, listed)), {
      memoryBytes: handle.observer.memoryOf(run),
      exited: !isRunning(listed),
      watched: attention.isWatched(listed),
      finishing: finishing.has(run),
    });
  }

  #describe(handle: MachineHandle, ref: SessionRef, claimed: Claimed): SessionStatus {
    const { machine, tracker } = handle;
    const { layout, marks, prompts, summaries, states, activity, attention, outOfMemory } = this.#parts;
    const node = claimed.nodeId ? layout.node(claimed.nodeId) : null;
    const { cut, starter, task, asks, reply, checkout, changes, turn } = marks.of(claimed.nodeId);
    const crashedAt = cut?.how === "crashed" ? cut.at : null;
    const running = tracker.agentOf(ref.run);
    return Object.assign(claimed, {
      name: ref.name,
      ref,
      projectId: node?.projectId ?? null,
      machine: machine.label,
      agent: running?.presence ?? null,
      turn: running?.turn ?? null,
      lastActiveAt: activity.lastActiveAt(ref.run),
      unread: attention.unread(ref),
      crashedAt,
      isAgentStarting: node !== null && states.isComingUp(node),
      queued: prompts.waitingAt(claimed.nodeId).length,
      parent: layout.findNode(starter)?.session.name ?? null,
      folder: node ? folderOf(handle, node) : (running?.process?.folder ?? null),
      conversation: (running ?? node?.resumption)?.conversation ?? null,
      resumes: (crashedAt && node?.resumption?.agent) || null,
      task,
      gist: running?.turn === "needs-you" ? asks : running?.turn === "working" ? null : reply,
      tokens: summaries.tokensBy("nodeId").get(claimed.nodeId ?? "") ?? null,
      branch: checkout?.branch ?? null,
      changes,
      worktree: node && worktreeOf(layout, node),
      workingSince: turn?.since ?? null,
      outOfMemoryAt: outOfMemory.markedAt(ref.run),
      memoryBytes: null,
      exited: false,
      asleep: false,
      unreachable: false,
      watched: false,
      finishing: false,
    });
  }
}
