import { Pencil, X } from "lucide-react";
import { useState } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { NodeFacts } from "../agents/NodeFacts.tsx";
import { callOrReport } from "../connection/connection.ts";
import { closeNode } from "../ending/requests.ts";
import { PinButton } from "../sleep/PinButton.tsx";
import { sleepSession } from "../sleep/requests.ts";
import { SleepButton } from "../sleep/SleepButton.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { RenameField } from "../ui/RenameField.tsx";
import { showToast } from "../ui/toasts.ts";
import { usePending } from "../ui/use-pending.ts";
import { focusTerminal } from "../workspace/navigation.ts";

export function NodeHeader({ node }: { node: CanvasNode }) {
  const { id: nodeId, title, state } = node;
  const [renaming, setRenaming] = useState(false);
  const [closing, run] = usePending();

  async function sleep() {
    const report = await sleepSession(node.session, title);
    // A clean sleep needs no words: the node itself says what it gave back.
    if (report && report.tone !== "success") showToast(report);
  }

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
      <PinButton node={node} />
      {state === "live" && <NodeFacts nodeId={nodeId} />}
      {state !== "live" && <span className={state === "unreachable" ? "chip warning" : "chip"}>{state}</span>}
      {state === "live" && <SleepButton name={title} onSleep={sleep} />}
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
