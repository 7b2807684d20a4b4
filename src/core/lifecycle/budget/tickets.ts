import type { Ticket } from "../../policy/admission.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { Applicant, Startups } from "./startups.ts";
import type { Usage } from "./usage.ts";

export type TicketParts = Pick<Store, "layout" | "marks" | "prompts"> & {
  states: NodeStates;
  startups: Startups;
  usage: Usage;
};

/** Null for a plain shell, which takes too little to be kept waiting. */
export function applicantOf({ marks }: Pick<Store, "marks">, node: StoredNode): Applicant | null {
  const { id: nodeId, title, projectId, resumption } = node;
  const kind = resumption?.agent ?? marks.of(nodeId).unstarted?.kind;
  return kind ? { nodeId, title, projectId, kind } : null;
}

/** The nodes whose agents have asked for this one's work. */
export const parentsOf = ({ layout, marks }: Pick<Store, "layout" | "marks">, nodeId: string): string[] =>
  marks.of(nodeId).senders.filter((sender) => layout.findNode(sender));

/** For a node in the queue. */
export function ticketOf(parts: TicketParts, handle: MachineHandle, node: StoredNode): Ticket {
  const { states, startups, prompts, usage } = parts;
  const applicant = states.isAwake(node) ? null : applicantOf(parts, node);
  return {
    nodeId: node.id,
    title: node.title,
    way: "queued",
    cost: applicant && startups.costOf(handle, applicant),
    willWork: prompts.of(node.id).length > 0,
    parents: parentsOf(parts, node.id),
    hasHadItsShare: !applicant && usage.hasHadItsShare(node),
  };
}
