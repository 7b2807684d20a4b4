import { useState } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endNode } from "../../actions/end.ts";
import { openFind, saveDrafts, startRenaming, toggleMaximised, togglePin } from "../../actions/nodes.ts";
import { sleepNode } from "../../actions/sleep.ts";
import { wakeOrReport } from "../../actions/wake.ts";
import { useCommand, useScope, useSelection } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import { inReadingOrder, tidied } from "./tidy.ts";
import { useCamera } from "./use-camera.ts";

export function useCanvasCommands(nodes: CanvasNode[]): void {
  const scope = useScope();
  const camera = useCamera();
  const { currentId, selected, maximised } = useSelection();
  const [beforeTidy, setBeforeTidy] = useState<CanvasNode[] | null>(null);
  const any = nodes.length > 0;
  const selectAll = () => scope.selection.selectOnly(nodes.map(({ id }) => id));

  function arrange(arranged: CanvasNode[]) {
    const nodeIds = arranged.map(({ id }) => id);
    for (const { id, frame } of arranged) scope.supervisor.drafts.change(id, { x: frame.x, y: frame.y });
    void saveDrafts(scope, nodeIds);
    void camera.fit(arranged.map(({ frame }) => frame));
  }

  function tidy() {
    const chosen = nodes.filter(({ id }) => selected.has(id));
    const untidy = chosen.length > 1 ? chosen : nodes;
    setBeforeTidy(untidy);
    arrange(tidied(untidy));
  }

  function undoTidy() {
    if (beforeTidy) arrange(beforeTidy);
    setBeforeTidy(null);
  }

  function step(by: 1 | -1) {
    const ordered = inReadingOrder(nodes);
    const index = ordered.findIndex(({ id }) => id === currentId);
    const next = ordered.at(index < 0 ? 0 : (index + by) % ordered.length);
    if (next) scope.navigation.travelToNode(next);
  }

  useCommand("zoom-in", !maximised && camera.zoomIn);
  useCommand("zoom-out", !maximised && camera.zoomOut);
  useCommand("reset-zoom", !maximised && camera.resetZoom);
  useCommand("fit", any && !maximised && (() => camera.fit(nodes.map(({ frame }) => frame))));
  useCommand("select-all", any && !maximised && selectAll);
  useCommand("tidy", any && !maximised && tidy);
  useCommand("undo-tidy", beforeTidy !== null && !maximised && undoTidy);
  useCommand("next-terminal", any && (() => step(1)));
  useCommand("previous-terminal", any && (() => step(-1)));
  useNodeCommands(nodes.find(({ id }) => id === currentId));
}

function useNodeCommands(node: CanvasNode | undefined): void {
  const scope = useScope();
  /** The node is brought into view first, so that nothing happens to one that cannot be seen. */
  const on = (action: (scope: Scope, node: CanvasNode) => unknown) =>
    node &&
    (() => {
      scope.navigation.travelToNode(node);
      return action(scope, node);
    });
  const live = node?.state === "live";
  const wakeable = node?.state === "asleep" || node?.state === "exited";

  useCommand("maximise", node && (() => toggleMaximised(scope, node.id)));
  useCommand("find", live && on(openFind));
  useCommand("rename", on(startRenaming));
  useCommand("changes", node && (() => scope.sheet.show({ kind: "changes", nodeId: node.id })));
  useCommand("pin", on(togglePin));
  useCommand("sleep", live && on(sleepNode));
  useCommand(
    "wake",
    wakeable && on((_, node) => wakeOrReport(scope, node.id, scope.supervisor.nameOf(node))),
  );
  useCommand("end", on(endNode));
}
