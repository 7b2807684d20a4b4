import { useViewportStore } from "@xyflow/react";
import { LayoutGrid, Minus, Plus, Scan } from "lucide-react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { shortcutOf } from "../../window/commands.ts";
import { useScope } from "../../window/context.tsx";
import { useCamera } from "./use-camera.ts";

export function CanvasControls({ nodes }: { nodes: CanvasNode[] }) {
  const { commands } = useScope();
  const camera = useCamera();
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  return (
    <div className="canvas-controls">
      <IconButton icon={Minus} label="Zoom out" onClick={camera.zoomOut} />
      <button
        type="button"
        className="button quiet figure"
        aria-label={`${percent}%, reset zoom`}
        onClick={camera.resetZoom}
      >
        {percent}%
      </button>
      <IconButton icon={Plus} label="Zoom in" onClick={camera.zoomIn} />
      <IconButton
        icon={Scan}
        label="Fit view"
        keys={shortcutOf("fit")}
        disabled={nodes.length === 0}
        onClick={() => camera.fit(nodes.map((node) => node.frame))}
      />
      <IconButton
        icon={LayoutGrid}
        label="Tidy into a grid"
        disabled={nodes.length < 2}
        onClick={() => commands.run("tidy")}
      />
    </div>
  );
}
