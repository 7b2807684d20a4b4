import type { CanvasNode } from "../../../protocol/workspace.ts";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { LiveTerminal } from "../terminal/LiveTerminal.tsx";
import { NodeHeader } from "./NodeHeader.tsx";
import { NodePlaceholder } from "./NodePlaceholder.tsx";
import { SleepingNode } from "./SleepingNode.tsx";
import "./node.css";

/** A node from close by. `nokey` keeps Shift-drag for selecting text, where it would select nodes. */
export function NodeWindow({ node }: { node: CanvasNode }) {
  return (
    <div className="node nokey" data-state={node.state}>
      <NodeHeader node={node} />
      <div className="node-body">
        <ErrorBoundary title="This terminal could not be drawn">
          <NodeContent node={node} />
        </ErrorBoundary>
      </div>
    </div>
  );
}

function NodeContent({ node }: { node: CanvasNode }) {
  const { id, state, session, conversation } = node;
  if (state === "live")
    return <LiveTerminal key={session.life} nodeId={id} machine={session.machine} life={session.life} />;
  if (state === "asleep" || (state === "exited" && conversation))
    return <SleepingNode key={session.life} node={node} />;
  return <NodePlaceholder node={node} state={state} />;
}
