import type { Node, NodeChange } from "@xyflow/react";
import { useCallback, useMemo } from "react";
import { useStore } from "zustand";
import type { CanvasNode, Frame } from "../../../protocol/workspace.ts";
import { saveDrafts } from "../../actions/nodes.ts";
import { useNames } from "../../supervisor/context.ts";
import { useScope, useSelection } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

export type FlowNode = Node<{ node: CanvasNode; frame: Frame }, "terminal">;

type Changes = Iterable<NodeChange<FlowNode>>;

const lastBuilt = new WeakMap<CanvasNode, FlowNode>();

/** React Flow draws a node again whenever its object is new, so an unchanged one keeps its object. */
function toFlowNode(
  node: CanvasNode,
  name: string,
  frame: Frame,
  selected: boolean,
  zIndex: number,
): FlowNode {
  const last = lastBuilt.get(node);
  if (
    last?.data.frame === frame &&
    last.ariaLabel === name &&
    last.selected === selected &&
    last.zIndex === zIndex
  )
    return last;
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
    zIndex,
    dragHandle: ".node-header, .node-card",
    ariaLabel: name,
  };
  lastBuilt.set(node, built);
  return built;
}

export function useFlowNodes(nodes: CanvasNode[]) {
  const [scope, names] = [useScope(), useNames()];
  const drafts = useStore(scope.supervisor.drafts);
  const selected = useSelection((selection) => selection.selected);
  const { levels } = useStore(scope.stacking);
  const flowNodes = useMemo(
    () =>
      nodes.map((node) =>
        toFlowNode(
          node,
          names.short(node),
          drafts[node.id] ?? node.frame,
          selected.has(node.id),
          levels[node.id] ?? 0,
        ),
      ),
    [nodes, names, drafts, selected, levels],
  );
  return {
    flowNodes,
    onNodesChange: useCallback((changes: Changes) => applyChanges(scope, changes), [scope]),
  };
}

function applyChanges(scope: Scope, changes: Changes): void {
  const settled: string[] = [];
  for (const change of changes) {
    if (change.type === "select") {
      scope.selection.setSelected(change.id, change.selected);
    } else if (change.type === "position") {
      if (change.position) scope.supervisor.drafts.change(change.id, change.position);
      if (change.dragging === false) settled.push(change.id);
    } else if (change.type === "dimensions") {
      if (change.resizing && change.dimensions) scope.supervisor.drafts.change(change.id, change.dimensions);
      if (change.resizing === false) settled.push(change.id);
    }
  }
  void saveDrafts(scope, settled);
}
