import type { CommandName } from "../../../protocol/commands.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endListed } from "../../actions/end.ts";
import { markRead } from "../../actions/nodes.ts";
import { adoptOrReport } from "../../actions/start.ts";
import { wakeOrReport } from "../../actions/wake.ts";
import { endWithWorktree } from "../../actions/worktrees.ts";
import { CancelFinishing } from "../../parts/buttons.tsx";
import { useMayChange } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { Button } from "../../ui/Button.tsx";
import { useCommand, useScope, useShortcutOf } from "../../window/context.tsx";

type ActionProps = { command: CommandName; disabled?: boolean; run(): unknown; children: string };

/** It stays in place while it cannot be used, so that no other button moves under the pointer. */
function Action({ command, disabled, run, children }: ActionProps) {
  const shortcutOf = useShortcutOf();
  useCommand(command, !disabled && run);
  return (
    <Button look="small" title={shortcutOf(command)} disabled={disabled} onClick={run}>
      {children}
    </Button>
  );
}

export function DetailActions({ status, node }: { status: Status; node: CanvasNode | undefined }) {
  const scope = useScope();
  const toTerminal = node && (
    <Action command="go-to-terminal" run={() => scope.navigation.travelToNode(node)}>
      Terminal
    </Action>
  );
  if (!useMayChange()) return <div className="detail-actions row">{toTerminal}</div>;
  return (
    <div className="detail-actions row">
      <Action command="mark-read" disabled={!status.unread} run={() => markRead(scope, status)}>
        Mark as read
      </Action>
      {node && (
        <Action command="changes" run={() => scope.sheet.show({ kind: "changes", nodeId: node.id })}>
          Changes
        </Action>
      )}
      {toTerminal}
      <Button look="small" onRun={() => endListed(scope, status)}>
        End
      </Button>
      {status.worktree && (
        <Button look="small" onRun={() => endWithWorktree(scope, status)}>
          End and remove worktree…
        </Button>
      )}
      {node && status.asleep && (
        <Button look="small" onRun={() => wakeOrReport(scope, node.id, scope.supervisor.nameOf(node))}>
          Wake
        </Button>
      )}
      {status.claim === "orphan" && (
        <Button look="small" onRun={() => adoptOrReport(scope, status)}>
          Adopt
        </Button>
      )}
      {status.finishing && <CancelFinishing status={status} />}
    </div>
  );
}
