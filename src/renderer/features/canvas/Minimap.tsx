import { MiniMap, type MiniMapNodeProps, useReactFlow, useViewportStore } from "@xyflow/react";
import { memo, useMemo } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { useStatuses } from "../../supervisor/context.ts";
import { boundsOf, isWhollyInView, MINIMAP_SIZE } from "./camera.ts";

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
