import { useViewportStore } from "@xyflow/react";
import { LayoutGrid, Minus, Plus, Scan } from "lucide-react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { CommandButton } from "../../parts/buttons.tsx";
import { Button, IconButton } from "../../ui/Button.tsx";
import { useCamera } from "./use-camera.ts";

export function CanvasControls({ nodes }: { nodes: CanvasNode[] }) {
  const camera = useCamera();
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  return (
    <div className="canvas-controls">
      <IconButton icon={Minus} label="Zoom out" onClick={camera.zoomOut} />
      <Button look="quiet figure" aria-label={`${percent}%, reset zoom`} onClick={camera.resetZoom}>
        {percent}%
      </Button>
      <IconButton icon={Plus} label="Zoom in" onClick={camera.zoomIn} />
      <CommandButton command="fit" icon={Scan} disabled={nodes.length === 0} />
      <CommandButton command="tidy" icon={LayoutGrid} disabled={nodes.length < 2} />
    </div>
  );
}
