import type { KeyboardEvent } from "react";
import { runCommand } from "../commands/registry.ts";
import { wakeInPlace } from "../sleep/waking.ts";
import { travelTo } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { draftFrame, NODE_SIZE, saveDrafts, useDrafts } from "./drafts.ts";
import { selectOnly, setSelected, useSelection } from "./selection.ts";

const STEP = 24;
const DIRECTIONS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const nodeAround = (target: EventTarget) =>
  target instanceof Element ? target.closest<HTMLElement>(".react-flow__node, .maximised-node") : null;

export const nodeIdAround = (target: EventTarget): string | undefined => nodeAround(target)?.dataset.id;

const within = (extent: "width" | "height", value: number) =>
  Math.max(NODE_SIZE.least[extent], Math.min(NODE_SIZE.most[extent], value));

function nudge(nodeId: string, [across, down]: [number, number], resize: boolean): void {
  const frame =
    useDrafts.getState()[nodeId] ?? useWorkspace.getState().nodes.find(({ id }) => id === nodeId)?.frame;
  if (!frame) return;
  const { x, y, width, height } = frame;
  draftFrame(
    nodeId,
    resize
      ? { width: within("width", width + across * STEP), height: within("height", height + down * STEP) }
      : { x: x + across * STEP, y: y + down * STEP },
  );
}

/** Selects or moves, if that is what the key means. */
function arrange(nodeId: string, { key, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  const { selected, maximised } = useSelection.getState();
  const direction = DIRECTIONS[key];
  if (maximised) return false;
  if (direction) {
    const moving = selected.has(nodeId) ? [...selected] : [nodeId];
    for (const id of moving) nudge(id, direction, altKey);
    void saveDrafts(moving);
  } else if (key === " ") setSelected(nodeId, !selected.has(nodeId));
  else if (key === "Escape") selectOnly([]);
  else if (key.toLowerCase() === "a" && (ctrlKey || metaKey)) runCommand("select-all");
  else return false;
  return true;
}

/** A key that would have been typed into the terminal, had there been one. */
function isTyping({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent, node: HTMLElement): boolean {
  if (ctrlKey || metaKey || altKey) return false;
  if (target === node) return key === "Enter" || (key.length === 1 && key !== " ");
  return (
    key.length === 1 && target instanceof Element && target.closest(".resting[data-failed=false]") !== null
  );
}

/** A terminal takes Tab and Esc for itself, so Ctrl+F6 is the keyboard's way out to its node. */
export function onNodeKeyDown(event: KeyboardEvent): void {
  const element = nodeAround(event.target);
  const nodeId = element?.dataset.id;
  if (!element || !nodeId) return;

  const node = useWorkspace.getState().nodes.find(({ id }) => id === nodeId);
  if (event.key === "F6" && event.ctrlKey) element.focus();
  else if (node?.state === "asleep" && !node.sleep?.leftOn && isTyping(event, element))
    void wakeInPlace(node);
  else if (event.target !== element) return;
  else if (event.key === "Enter" && node) travelTo({ nodeId, projectId: node.projectId });
  else if (!arrange(nodeId, event)) return;

  event.preventDefault();
  event.stopPropagation();
}
