import type { CanvasNode } from "../../protocol/workspace.ts";
import { RestingNode } from "../sleep/RestingNode.tsx";
import { LiveTerminal } from "../terminal/LiveTerminal.tsx";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { NodeHeader } from "./NodeHeader.tsx";
import { NodeNotice } from "./NodeNotice.tsx";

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
  const { id, state, note, session, conversation } = node;
  if (state === "live")
    return <LiveTerminal key={session.life} nodeId={id} machine={session.machine} life={session.life} />;
  if (state === "asleep" || (state === "exited" && conversation))
    return <RestingNode key={session.life} node={node} />;
  return <NodeNotice nodeId={id} machine={session.machine} state={state} note={note} />;
}
