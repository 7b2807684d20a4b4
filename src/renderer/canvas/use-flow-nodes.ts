import type { Node, OnNodesChange } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import type { CanvasNode, Frame } from "../../protocol/workspace.ts";
import { draftFrame, saveDraft, useDrafts } from "./drafts.ts";

export type FlowNode = Node<{ node: CanvasNode; frame: Frame }, "terminal">;

const lastBuilt = new WeakMap<CanvasNode, FlowNode>();

/** React Flow draws a node again whenever its object is new, so an unchanged one keeps its object. */
function toFlowNode(node: CanvasNode, frame: Frame, selected: boolean): FlowNode {
  const last = lastBuilt.get(node);
  if (last?.data.frame === frame && last.selected === selected) return last;
  const { x, y, width, height } = frame;
  const built: FlowNode = {
    id: node.id,
    type: "terminal",
    data: { node, frame },
    position: { x, y },
    width,
    height,
    measured: { width, height },
    selected,
    dragHandle: ".node-header",
    ariaLabel: node.title,
  };
  lastBuilt.set(node, built);
  return built;
}

export function useFlowNodes(nodes: CanvasNode[]) {
  const drafts = useDrafts();
  const [selectedId, select] = useState<string | null>(null);

  const flowNodes = useMemo(
    () => nodes.map((node) => toFlowNode(node, drafts[node.id] ?? node.frame, node.id === selectedId)),
    [nodes, drafts, selectedId],
  );

  const onNodesChange: OnNodesChange<FlowNode> = useCallback((changes) => {
    for (const change of changes) {
      if (change.type === "select" && change.selected) {
        select(change.id);
      } else if (change.type === "position") {
        if (change.position) draftFrame(change.id, change.position);
        if (change.dragging === false) void saveDraft(change.id);
      } else if (change.type === "dimensions") {
        if (change.resizing && change.dimensions) draftFrame(change.id, change.dimensions);
        if (change.resizing === false) void saveDraft(change.id);
      }
    }
  }, []);

  return { flowNodes, onNodesChange, select };
}
