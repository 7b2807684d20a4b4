import { Info, Maximize2, MessageSquarePlus, Minimize2, Pencil, TriangleAlert, X } from "lucide-react";
import { LIMITS } from "../../../protocol/limits.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endNode } from "../../actions/end.ts";
import { startRenaming, toggleMaximised } from "../../actions/nodes.ts";
import { compose } from "../../actions/prompts.ts";
import { sleepNode } from "../../actions/sleep.ts";
import { useMayChange, useNames, useNodeStatus } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { RenameField } from "../../ui/RenameField.tsx";
import { useScope, useSelection, useShortcutOf } from "../../window/context.tsx";
import { CancelFinishing, PinButton, SleepButton } from "../buttons.tsx";
import { MemoryFigure } from "../figures.tsx";
import { SessionForwards } from "../forwards.tsx";
import { AgentTurn, stateNameOf, UnreadMark, ViewOnlyMark } from "../marks.tsx";

export function NodeHeader({ node }: { node: CanvasNode }) {
  const shortcutOf = useShortcutOf();
  const scope = useScope();
  const { id: nodeId, title, state } = node;
  const shownTitle = useNames().short(node);
  const renaming = useSelection(({ renamingId }) => renamingId === nodeId);
  const maximised = useSelection((selection) => selection.maximised);
  const mayChange = useMayChange();

  return (
    <div className="node-header">
      <span
        className={state === "live" ? "dot neutral" : "dot hollow"}
        role="img"
        aria-label={stateNameOf(node)}
      />
      {renaming ? (
        <RenameField
          maxLength={LIMITS.titleLength}
          label="Terminal title"
          name={title}
          onRename={(title) =>
            scope.callOrReport("Could not rename the terminal", "node.rename", { nodeId, title })
          }
          onClose={(by) => {
            scope.selection.setState({ renamingId: null });
            if (by === "key") scope.navigation.focusTerminal(nodeId);
          }}
        />
      ) : (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard has Enter on the node, and the Rename button
        <h2
          className="node-title truncate"
          title={node.session.name}
          onClick={({ shiftKey }) => shiftKey || scope.navigation.focusTerminal(nodeId)}
          onDoubleClick={() => mayChange && startRenaming(scope, node)}
        >
          {shownTitle}
        </h2>
      )}
      {mayChange && (
        <IconButton
          icon={Pencil}
          className="nodrag node-hover-button node-rename"
          label={`Rename ${title}`}
          onClick={() => startRenaming(scope, node)}
        />
      )}
      {mayChange && node.conversation && (
        <IconButton
          icon={MessageSquarePlus}
          className="nodrag node-hover-button"
          label={`Write a prompt for ${title}`}
          onClick={() => {
            scope.selection.makeCurrent(nodeId);
            compose(scope, nodeId, {});
          }}
        />
      )}
      <PinButton node={node} />
      <ViewOnlyMark />
      <SessionForwards session={node.session} />
      {state === "live" && <NodeFacts nodeId={nodeId} />}
      {state !== "live" && (
        <span className={state === "unreachable" ? "chip warning" : "chip"}>{stateNameOf(node)}</span>
      )}
      {mayChange && state === "live" && <SleepButton name={title} onSleep={() => sleepNode(scope, node)} />}
      <IconButton
        icon={maximised ? Minimize2 : Maximize2}
        className="nodrag node-maximise"
        label={maximised ? `Return ${title} to the canvas` : `Maximise ${title}`}
        keys={shortcutOf("maximise")}
        onClick={() => toggleMaximised(scope, nodeId)}
      />
      {mayChange && (
        <IconButton
          icon={X}
          className="nodrag destructive"
          label={`End terminal ${title}`}
          disabled={state === "ending"}
          onRun={() => endNode(scope, node)}
        />
      )}
    </div>
  );
}

/** The only part of a node that follows its session's status, so that a push never reaches the terminal. */
function NodeFacts({ nodeId }: { nodeId: string }) {
  const status = useNodeStatus(nodeId);
  if (!status) return null;
  const { agent, turn, unread, memoryBytes } = status;
  return (
    <div className="node-facts">
      <UnreadMark unread={unread} />
      {status.outOfMemoryAt !== null && <OutOfMemory />}
      {status.finishing && <CancelFinishing status={status} />}
      {agent?.unresumable && <Unresumable label={agent.label} why={agent.unresumable} />}
      <AgentTurn agent={agent} turn={turn} />
      <span className="node-memory muted">
        <MemoryFigure bytes={memoryBytes} />
      </span>
    </div>
  );
}

function OutOfMemory() {
  const why = "It ran out of memory, and the kernel killed one of its processes.";
  return (
    <span className="chip warning" role="img" aria-label={why} title={why}>
      <TriangleAlert /> <span className="node-aside">out of memory</span>
    </span>
  );
}

function Unresumable({ label, why }: { label: string; why: string }) {
  const title = `${label} cannot be slept`;
  return (
    <PopoverMenu
      label={title}
      trigger={
        <Button className="chip nodrag" aria-label={title} title={why}>
          <Info /> <span className="node-aside">cannot be slept</span>
        </Button>
      }
    >
      <Message tone="quiet" title={title} details={[why]} />
    </PopoverMenu>
  );
}
