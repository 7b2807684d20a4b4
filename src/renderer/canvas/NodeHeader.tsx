import { Maximize2, Minimize2, Pencil, X } from "lucide-react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { NodeFacts } from "../agents/NodeFacts.tsx";
import { shortcutOf } from "../commands/shortcuts.ts";
import { callOrReport } from "../connection/connection.ts";
import { closeNode } from "../ending/requests.ts";
import { PinButton } from "../sleep/PinButton.tsx";
import { SleepButton } from "../sleep/SleepButton.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { RenameField } from "../ui/RenameField.tsx";
import { usePending } from "../ui/use-pending.ts";
import { focusTerminal } from "../workspace/navigation.ts";
import { sleepNode, startRenaming, toggleMaximised } from "./actions.ts";
import { useSelection } from "./selection.ts";

export function NodeHeader({ node }: { node: CanvasNode }) {
  const { id: nodeId, title, state } = node;
  const renaming = useSelection(({ renamingId }) => renamingId === nodeId);
  const maximised = useSelection((selection) => selection.maximised);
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
            useSelection.setState({ renamingId: null });
            if (by === "key") focusTerminal(nodeId);
          }}
        />
      ) : (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard has Enter on the node, and the Rename button
        <h2
          className="node-title truncate"
          title={node.session.name}
          onClick={({ shiftKey }) => shiftKey || focusTerminal(nodeId)}
          onDoubleClick={() => startRenaming(nodeId)}
        >
          {title}
        </h2>
      )}
      <IconButton
        icon={Pencil}
        className="nodrag node-rename"
        label={`Rename ${title}`}
        onClick={() => startRenaming(nodeId)}
      />
      <PinButton node={node} />
      {state === "live" && <NodeFacts nodeId={nodeId} />}
      {state !== "live" && <span className={state === "unreachable" ? "chip warning" : "chip"}>{state}</span>}
      {state === "live" && <SleepButton name={title} onSleep={() => sleepNode(node)} />}
      <IconButton
        icon={maximised ? Minimize2 : Maximize2}
        className="nodrag node-maximise"
        label={maximised ? `Return ${title} to the canvas` : `Maximise ${title}`}
        keys={shortcutOf("maximise")}
        onClick={() => toggleMaximised(nodeId)}
      />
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
