import { Minimize2 } from "lucide-react";
import { useEffect } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { toggleMaximised } from "../../actions/nodes.ts";
import { NodeWindow } from "../../parts/node/NodeWindow.tsx";
import { Button } from "../../ui/Button.tsx";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { shortcutOf } from "../../window/commands.ts";
import { useScope } from "../../window/context.tsx";
import { onNodeKeyDown } from "./node-keys.ts";

/** It lies over the canvas, so the node's own place and the camera are as they were on return. */
export function MaximisedNode({ node }: { node: CanvasNode | undefined }) {
  const scope = useScope();
  const gone = node === undefined;
  useEffect(() => {
    if (gone) scope.selection.setState({ maximised: false });
  }, [gone]);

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
