import type { KeyboardEvent } from "react";
import { saveDrafts } from "../../actions/nodes.ts";
import type { Supervisor } from "../../supervisor/supervisor.ts";
import type { Scope } from "../../window/scope.ts";
import { nodeAround } from "../../window/selection.ts";
import { NODE_SIZE } from "./camera.ts";

type Direction = [across: number, down: number];

const STEP = 24;
const DIRECTIONS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const within = (extent: "width" | "height", value: number) =>
  Math.max(NODE_SIZE.least[extent], Math.min(NODE_SIZE.most[extent], value));

function nudge(drafts: Supervisor["drafts"], nodeId: string, [across, down]: Direction, resize: boolean) {
  const frame = drafts.frameOf(nodeId);
  if (!frame) return;
  const { x, y, width, height } = frame;
  drafts.change(
    nodeId,
    resize
      ? { width: within("width", width + across * STEP), height: within("height", height + down * STEP) }
      : { x: x + across * STEP, y: y + down * STEP },
  );
}

/** Selects or moves, if that is what the key means. */
function arrange(scope: Scope, nodeId: string, { key, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  const { selected, maximised } = scope.selection.getState();
  const direction = DIRECTIONS[key];
  if (maximised) return false;
  if (direction) {
    if (scope.supervisor.connection.getState().access !== "full") return true;
    const moving = selected.has(nodeId) ? [...selected] : [nodeId];
    for (const id of moving) nudge(scope.supervisor.drafts, id, direction, altKey);
    void saveDrafts(scope, moving);
  } else if (key === " ") scope.selection.setSelected(nodeId, !selected.has(nodeId));
  else if (key === "Escape") scope.selection.selectOnly([]);
  else if (key.toLowerCase() === "a" && (ctrlKey || metaKey)) scope.commands.run("select-all");
  else return false;
  return true;
}

/** A terminal takes Tab and Esc for itself, so a shortcut is the keyboard's way out to its node. */
export function onNodeKeyDown(scope: Scope, event: KeyboardEvent): void {
  const element = nodeAround(event.target);
  const nodeId = element?.dataset.id;
  if (!element || !nodeId) return;

  const node = scope.supervisor.nodeOf(nodeId);
  if (scope.shortcuts.nameOf(event.nativeEvent) === "leave-terminal") element.focus();
  else if (event.target !== element) return;
  else if (event.key === "Enter" && node) scope.navigation.travelToNode(node);
  else if (!arrange(scope, nodeId, event)) return;

  event.preventDefault();
  event.stopPropagation();
}
