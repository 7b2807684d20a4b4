import { useStore } from "zustand";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { wakeInPlace } from "../../actions/wake.ts";
import { useMayChange, useStatuses } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";

export function CrashNotice({ node }: { node: CanvasNode }) {
  const scope = useScope();
  const { id: nodeId, conversation, session } = node;
  const hasCrashed = useStatuses(({ byNode }) => Boolean(byNode.get(nodeId)?.crashedAt));
  const isResuming = useStore(scope.supervisor.wakes, (wakes) => wakes[session.run] === "under-way");
  const mayChange = useMayChange();
  const dismiss = () => scope.callOrReport("Could not dismiss it", "node.dismissCrash", { nodeId });
  if (!hasCrashed) return null;
  return (
    <div className="crash-notice nodrag">
      <Message
        tone="failure"
        title={`${conversation?.label ?? "Its agent"} crashed in a turn`}
        onDismiss={mayChange ? dismiss : undefined}
      >
        {conversation && mayChange && (
          <Button look="primary" aria-busy={isResuming} onClick={() => wakeInPlace(scope, node)}>
            Resume
          </Button>
        )}
      </Message>
    </div>
  );
}
