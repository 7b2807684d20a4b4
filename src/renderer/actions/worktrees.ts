import { groupBy } from "../../protocol/collections.ts";
import { HOLDING_NAMES } from "../../protocol/task-text.ts";
import type { Status } from "../supervisor/status.ts";
import type { Scope } from "../window/scope.ts";
import { endSessions } from "./end.ts";

/** What would be lost with it is discarded only after the user has seen its names. */
export async function removeWorktree(scope: Scope, machine: string, folder: string): Promise<void> {
  const remove = (discard?: string) =>
    scope.callOrReport("Could not remove the worktree", "worktree.remove", { machine, folder, discard });
  let reply = await remove();
  if (reply.ok && reply.discard) {
    const agreed = await scope.confirmation.ask({
      about: "loss",
      title: `Discard what the worktree of ${reply.branch} holds?`,
      summary: `This removes ${folder} with the files below, and cannot be undone. Its branch stays.`,
      action: "Discard and remove",
      lists: [...groupBy(reply.holdings, ({ kind }) => kind)].map(([kind, own]) => ({
        heading: HOLDING_NAMES[kind],
        names: own.map(({ name }) => name),
      })),
    });
    if (agreed) reply = await remove(reply.discard);
  }
  if (!reply.ok) return;
  scope.toasts.show(
    reply.removed
      ? { tone: "success", title: `Removed the worktree. Its branch ${reply.branch} stays.` }
      : { tone: "warning", title: `The worktree ${folder} stays.`, details: [reply.reason ?? ""] },
  );
}

export async function endWithWorktree(scope: Scope, status: Status): Promise<void> {
  const report = await endSessions(scope, [status]);
  scope.toasts.show(report);
  if (report && status.worktree) await removeWorktree(scope, status.ref.machine, status.worktree);
}
