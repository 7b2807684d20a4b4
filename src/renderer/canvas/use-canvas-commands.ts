import { useState } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { useCommand } from "../commands/registry.ts";
import { closeNode } from "../ending/requests.ts";
import { openFind } from "../find/finding.ts";
import { togglePin } from "../sleep/requests.ts";
import { wakeFromAfar } from "../sleep/waking.ts";
import { travelTo } from "../workspace/navigation.ts";
import { sleepNode, startRenaming, toggleMaximised } from "./actions.ts";
import { draftFrame, saveDrafts } from "./drafts.ts";
import { selectOnly, useSelection } from "./selection.ts";
import { inReadingOrder, tidied } from "./tidy.ts";
import { useCamera } from "./use-camera.ts";

const goTo = ({ id: nodeId, projectId }: CanvasNode) => travelTo({ nodeId, projectId });

export function useCanvasCommands(nodes: CanvasNode[]): void {
  const camera = useCamera();
  const { currentId, selected, maximised } = useSelection();
  const [beforeTidy, setBeforeTidy] = useState<CanvasNode[] | null>(null);
  const any = nodes.length > 0;

  function arrange(arranged: CanvasNode[]) {
    for (const { id, frame } of arranged) draftFrame(id, { x: frame.x, y: frame.y });
    void saveDrafts(arranged.map(({ id }) => id));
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
    if (next) goTo(next);
  }

  useCommand("zoom-in", !maximised && camera.zoomIn);
  useCommand("zoom-out", !maximised && camera.zoomOut);
  useCommand("reset-zoom", !maximised && camera.resetZoom);
  useCommand("fit", any && !maximised && (() => camera.fit(nodes.map(({ frame }) => frame))));
  useCommand("select-all", any && !maximised && (() => selectOnly(nodes.map(({ id }) => id))));
  useCommand("tidy", any && !maximised && tidy);
  useCommand("undo-tidy", beforeTidy !== null && !maximised && undoTidy);
  useCommand("next-terminal", any && (() => step(1)));
  useCommand("previous-terminal", any && (() => step(-1)));
  useNodeCommands(nodes.find(({ id }) => id === currentId));
}

function useNodeCommands(node: CanvasNode | undefined): void {
  /** The node is brought into view first, so that nothing happens to one that cannot be seen. */
  const on = (action: (node: CanvasNode) => unknown) =>
    node &&
    (() => {
      goTo(node);
      return action(node);
    });
  const live = node?.state === "live";
  const resting = node?.state === "asleep" || node?.state === "exited";

  useCommand("maximise", node && (() => toggleMaximised(node.id)));
  useCommand("find", live && on(({ id }) => openFind(id)));
  useCommand(
    "rename",
    on(({ id }) => startRenaming(id)),
  );
  useCommand("pin", on(togglePin));
  useCommand("sleep", live && on(sleepNode));
  useCommand("wake", resting && on(({ id, title }) => wakeFromAfar(id, title)));
  useCommand("close", on(closeNode));
}
