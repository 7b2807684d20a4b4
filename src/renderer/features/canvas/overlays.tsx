import { MiniMap, type MiniMapNodeProps, useReactFlow, useViewportStore } from "@xyflow/react";
import { LayoutGrid, Minimize2, Minus, Plus, Scan } from "lucide-react";
import { memo, useEffect, useMemo } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { toggleMaximised } from "../../actions/nodes.ts";
import { CommandButton } from "../../parts/buttons.tsx";
import { NodeWindow } from "../../parts/node/NodeWindow.tsx";
import { useStatuses } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { useScope, useShortcutOf } from "../../window/context.tsx";
import { boundsOf, isWhollyInView, MINIMAP_SIZE } from "./camera.ts";
import { onNodeKeyDown } from "./node-keys.ts";
import { useCamera } from "./use-camera.ts";

export function CanvasControls({ nodes }: { nodes: CanvasNode[] }) {
  const camera = useCamera();
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  return (
    <div className="canvas-controls raised">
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

/** While every node can be seen, it would add nothing and cover one of them. */
export const Minimap = memo(function Minimap({ nodes }: { nodes: CanvasNode[] }) {
  const flow = useReactFlow();
  const bounds = useMemo(() => boundsOf(nodes.map(({ frame }) => frame)), [nodes]);
  const allSeen = useViewportStore(({ transform: [x, y, zoom], width, height }) =>
    isWhollyInView(bounds, { x, y, zoom }, { width, height }),
  );
  if (allSeen) return null;
  return (
    <MiniMap
      className="minimap"
      ariaLabel="Minimap"
      {...MINIMAP_SIZE}
      nodeComponent={MinimapNode}
      pannable
      onClick={(_, { x, y }) => flow.setCenter(x, y, { zoom: flow.getZoom() })}
    />
  );
});

/** Beside its tint, one that needs you has a diamond, one that works a dot, and one asleep no fill. */
function MinimapNode({ id, x, y, width, height }: MiniMapNodeProps) {
  const turn = useStatuses(({ byNode }) => (byNode.get(id)?.asleep ? "asleep" : byNode.get(id)?.turn));
  const [middleX, middleY, reach] = [x + width / 2, y + height / 2, Math.min(width, height) / 3];
  return (
    <g className="minimap-node" data-turn={turn ?? "none"}>
      <rect x={x} y={y} width={width} height={height} rx={24} />
      {turn === "working" && <circle cx={middleX} cy={middleY} r={reach / 2} />}
      {turn === "needs-you" && (
        <path
          d={`M${middleX} ${middleY - reach}l${reach} ${reach} ${-reach} ${reach} ${-reach} ${-reach}z`}
        />
      )}
    </g>
  );
}

/** It lies over the canvas, so the node's own place and the camera are as they were on return. */
export function MaximisedNode({ node }: { node: CanvasNode | undefined }) {
  const shortcutOf = useShortcutOf();
  const scope = useScope();
  const gone = node === undefined;
  useEffect(() => {
    if (gone) scope.selection.setState({ maximised: false });
  }, [gone, scope]);

  if (!node) return null;
  return (
    <div className="maximised">
      {/* biome-ignore lint/a11y/useSemanticElements: it is the same group as on the canvas, and no form */}
      <div
        key={node.id}
        className="maximised-node"
        role="group"
        aria-label={node.title}
        data-id={node.id}
        tabIndex={-1}
        onKeyDownCapture={(event) => onNodeKeyDown(scope, event)}
      >
        <ErrorBoundary title="This node could not be drawn">
          <NodeWindow node={node} />
        </ErrorBoundary>
      </div>
      <Button look="quiet" onClick={() => toggleMaximised(scope, node.id)}>
        <Minimize2 /> Back to the canvas <kbd>{shortcutOf("maximise")}</kbd>
      </Button>
    </div>
  );
}
