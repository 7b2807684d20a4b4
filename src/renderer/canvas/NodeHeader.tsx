import { Pencil, X } from "lucide-react";
import { useState } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { NodeFacts } from "../agents/NodeFacts.tsx";
import { callOrReport } from "../connection/connection.ts";
import { closeNode } from "../ending/requests.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { RenameField } from "../ui/RenameField.tsx";
import { usePending } from "../ui/use-pending.ts";
import { focusTerminal } from "../workspace/navigation.ts";

export function NodeHeader({ node }: { node: CanvasNode }) {
  const { id: nodeId, title, state } = node;
  const [renaming, setRenaming] = useState(false);
  const [closing, run] = usePending();

  return (
    <div className="node-header">
      <span className={state === "live" ? "dot neutral" : "dot hollow"} role="img" aria-label={state} />
      {renaming ? (
        <RenameField
          label="Terminal title"
          name={title}
          onRename={(title) =>
            callOrReport("Could not rename the terminal", "node.rename", { nodeId, title })
          }
          onClose={(by) => {
            setRenaming(false);
            if (by === "key") focusTerminal(nodeId);
          }}
        />
      ) : (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard has Enter on the node, and the Rename button
        <h2
          className="node-title truncate"
          title={node.session.name}
          onClick={() => focusTerminal(nodeId)}
          onDoubleClick={() => {
            focusTerminal(null);
            setRenaming(true);
          }}
        >
          {title}
        </h2>
      )}
      <IconButton
        icon={Pencil}
        className="nodrag node-rename"
        label={`Rename ${title}`}
        onClick={() => setRenaming(true)}
      />
      {state === "live" && <NodeFacts nodeId={nodeId} />}
      {state !== "live" && <span className={state === "unreachable" ? "chip warning" : "chip"}>{state}</span>}
      <IconButton
        icon={X}
        className="nodrag destructive"
        label={`Close ${title}`}
        busy={closing}
        disabled={state === "ending"}
        onClick={() => run(() => closeNode(node))}
      />
    </div>
  );
}
