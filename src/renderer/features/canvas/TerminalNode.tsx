import { type NodeProps, NodeResizer, useViewportStore } from "@xyflow/react";
import { memo } from "react";
import { NodeWindow } from "../../parts/node/NodeWindow.tsx";
import { useMayChange } from "../../supervisor/context.ts";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { useSelection } from "../../window/context.tsx";
import { detailOf, NODE_SIZE } from "./camera.ts";
import { NodeCard } from "./NodeCard.tsx";
import type { FlowNode } from "./use-flow-nodes.ts";

/** Out of view it is an empty box, which costs next to nothing and can still be reached by Tab. */
export const TerminalNode = memo(function TerminalNode({ data: { node, frame } }: NodeProps<FlowNode>) {
  const detail = useViewportStore(({ transform: [x, y, zoom], width, height }) =>
    detailOf(frame, { x, y, zoom }, { width, height }),
  );
  const covered = useSelection(({ maximised }) => maximised);
  const mayChange = useMayChange();
  if (detail === "none" || covered) return null;
  return (
    <ErrorBoundary title="This node could not be drawn">
      {detail === "terminal" ? (
        <>
          <NodeWindow node={node} />
          <NodeResizer
            isVisible={mayChange}
            minWidth={NODE_SIZE.least.width}
            minHeight={NODE_SIZE.least.height}
            maxWidth={NODE_SIZE.most.width}
            maxHeight={NODE_SIZE.most.height}
            lineClassName="node-edge"
            handleClassName="node-corner"
          />
        </>
      ) : (
        <NodeCard node={node} detailed={detail === "card"} />
      )}
    </ErrorBoundary>
  );
});
