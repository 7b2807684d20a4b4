import { nodeIdAround } from "../canvas/node-keys.ts";
import { goToSession } from "../sessions/actions.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { onMac } from "../terminal/platform.ts";
import { nextNeedingYou } from "./order.ts";

export const JUMP_KEY = onMac ? "⇧⌘J" : "Ctrl+Shift+J";

let lastNodeId: string | null = null;

export function jumpToNext(): void {
  const focusedNodeId = document.activeElement && nodeIdAround(document.activeElement);
  const next = nextNeedingYou(useStatuses.getState().all, focusedNodeId ?? lastNodeId);
  if (!next) return;
  lastNodeId = next.nodeId;
  goToSession(next);
}

function isJumpKey({ key, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): boolean {
  if (altKey || !shiftKey || !(onMac ? metaKey && !ctrlKey : ctrlKey && !metaKey)) return false;
  // On a layout without Latin letters, the key's place decides.
  return /^[a-z]$/i.test(key) ? key.toLowerCase() === "j" : code === "KeyJ";
}

export function listenForJumpKey(): void {
  function onKeyDown(event: KeyboardEvent) {
    if (!isJumpKey(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector(".dialog")) jumpToNext();
  }
  // Captured, so that a terminal never sees it.
  window.addEventListener("keydown", onKeyDown, { capture: true });
}
