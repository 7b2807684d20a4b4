import { GitBranch } from "lucide-react";
import { plural } from "../../../protocol/format.ts";
import { removeWorktree } from "../../actions/worktrees.ts";
import { joinFacts } from "../../parts/figures.tsx";
import { useOnRemote } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button } from "../../ui/Button.tsx";
import { FailureMessage } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";

export function WorktreesSheet({ machine, onClose }: { machine: string; onClose(): void }) {
  const scope = useScope();
  const { reply, refresh } = useRead("worktree.list", { machine });
  const summary = `Those that were made for tasks${useOnRemote(machine)}. Removing one keeps its branch.`;
  return (
    <Modal kind="sheet" title="Worktrees" summary={summary} width={640} onClose={onClose}>
      <FailureMessage title="Could not list them" reply={reply} />
      {reply?.ok && reply.worktrees.length === 0 && <Placeholder icon={GitBranch} title="No worktrees" />}
      <ul className="sheet-body column">
        {reply?.ok &&
          reply.worktrees.map(({ folder, branch, project, nodes }) => (
            <li key={folder} className="row">
              <div style={{ flex: 1 }}>
                <strong>{branch}</strong>
                <p className="caption">
                  {joinFacts(project, nodes.length > 0 && `used by ${plural(nodes.length, "node")}`, folder)}
                </p>
              </div>
              <Button
                aria-label={`Remove the worktree of ${branch}`}
                disabled={nodes.length > 0}
                onRun={() => removeWorktree(scope, machine, folder).then(refresh)}
              >
                Remove
              </Button>
            </li>
          ))}
      </ul>
    </Modal>
  );
}
