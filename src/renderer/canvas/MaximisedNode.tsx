import { Minimize2 } from "lucide-react";
import { useEffect } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { shortcutOf } from "../commands/shortcuts.ts";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { toggleMaximised } from "./actions.ts";
import { NodeWindow } from "./NodeWindow.tsx";
import { onNodeKeyDown } from "./node-keys.ts";
import { useSelection } from "./selection.ts";

/** It lies over the canvas, so the node's own place and the camera are as they were on return. */
export function MaximisedNode({ node }: { node: CanvasNode | undefined }) {
  const gone = node === undefined;
  useEffect(() => {
    if (gone) useSelection.setState({ maximised: false });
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
        onKeyDownCapture={onNodeKeyDown}
      >
        <ErrorBoundary title="This node could not be drawn">
          <NodeWindow node={node} />
        </ErrorBoundary>
      </div>
      <button type="button" className="button quiet" onClick={() => toggleMaximised(node.id)}>
        <Minimize2 /> Back to the canvas <kbd>{shortcutOf("maximise")}</kbd>
      </button>
    </div>
  );
}
