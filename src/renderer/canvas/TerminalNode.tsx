import { type NodeProps, NodeResizer, useViewportStore } from "@xyflow/react";
import { memo } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { RestingNode } from "../sleep/RestingNode.tsx";
import { LiveTerminal } from "../terminal/LiveTerminal.tsx";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { isInView, TERMINAL_ZOOM } from "./camera.ts";
import { NODE_SIZE } from "./drafts.ts";
import { NodeHeader } from "./NodeHeader.tsx";
import { NodeNotice } from "./NodeNotice.tsx";
import type { FlowNode } from "./use-flow-nodes.ts";
import "./node.css";

export const TerminalNode = memo(function TerminalNode({ data: { node, frame } }: NodeProps<FlowNode>) {
  const inView = useViewportStore(({ transform: [x, y, zoom], width, height }) =>
    isInView(frame, { x, y, zoom }, { width, height }),
  );
  const distant = useViewportStore(({ transform }) => transform[2] < TERMINAL_ZOOM);
  const near = inView && !distant;
  return (
    <>
      <div className="node" data-state={node.state}>
        <NodeHeader node={node} />
        <div className="node-body">
          <ErrorBoundary title="This terminal could not be drawn">
            <NodeContent node={node} inView={near} />
          </ErrorBoundary>
          {distant && (node.state === "live" || node.state === "asleep") && (
            <p className="node-from-afar">{node.title}</p>
          )}
        </div>
      </div>
      <NodeResizer
        isVisible={near}
        minWidth={NODE_SIZE.least.width}
        minHeight={NODE_SIZE.least.height}
        maxWidth={NODE_SIZE.most.width}
        maxHeight={NODE_SIZE.most.height}
        lineClassName="node-edge"
        handleClassName="node-corner"
      />
    </>
  );
});

function NodeContent({ node, inView }: { node: CanvasNode; inView: boolean }) {
  const { id, state, note, session, conversation } = node;
  if (state === "live") return <LiveTerminal key={session.life} nodeId={id} inView={inView} />;
  if (state === "asleep" || (state === "exited" && conversation))
    return <RestingNode key={session.life} node={node} inView={inView} />;
  return <NodeNotice nodeId={id} state={state} note={note} />;
}
