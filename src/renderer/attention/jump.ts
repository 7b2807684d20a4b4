import { nodeIdAround } from "../canvas/node-keys.ts";
import { goToSession } from "../sessions/actions.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { nextNeedingYou } from "./order.ts";

let lastNodeId: string | null = null;

export function jumpToNext(): void {
  const focusedNodeId = document.activeElement && nodeIdAround(document.activeElement);
  const next = nextNeedingYou(useStatuses.getState().all, focusedNodeId ?? lastNodeId);
  if (!next) return;
  lastNodeId = next.nodeId;
  goToSession(next);
}
