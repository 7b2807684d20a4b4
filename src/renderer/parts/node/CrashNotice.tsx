import { useStore } from "zustand";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { wakeInPlace } from "../../actions/wake.ts";
import { useStatuses } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";

export function CrashNotice({ node }: { node: CanvasNode }) {
  const scope = useScope();
  const { id: nodeId, conversation, session } = node;
  const hasCrashed = useStatuses(({ byNode }) => Boolean(byNode.get(nodeId)?.crashedAt));
  const isResuming = useStore(scope.supervisor.wakes, (wakes) => wakes[session.run] === "under-way");
  if (!hasCrashed) return null;
  return (
    <div className="crash-notice nodrag">
      <Message
        tone="failure"
        title={`${conversation?.label ?? "Its agent"} crashed in a turn`}
        onDismiss={() => scope.callOrReport("Could not dismiss it", "node.dismissCrash", { nodeId })}
      >
        {conversation && (
          <Button look="primary" aria-busy={isResuming} onClick={() => wakeInPlace(scope, node)}>
            Resume
          </Button>
        )}
      </Message>
    </div>
  );
}
