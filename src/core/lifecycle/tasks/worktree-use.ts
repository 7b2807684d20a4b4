import { folderHolds } from "../../machine/folders.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { resumptionsOf, type StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";
import { panesOf } from "../../tmux/arrangement.ts";

/** Whatever makes, takes or removes the worktree of one branch happens one after another. */
export const inWorktreeQueue = <Result>(
  { queue }: MachineHandle,
  { repository, branch }: Pick<StoredWorktree, "repository" | "branch">,
  work: () => Promise<Result>,
) => queue.run(`worktree ${branch} ${repository}`, work);

/** Git's own files for worktrees are not safe from two of its commands at once. */
export const inRepositoryQueue = <Result>(
  { queue }: MachineHandle,
  repository: string,
  work: () => Promise<Result>,
) => queue.run(`repository ${repository}`, work);

/** An agent resumes only in the folder that it had, so one that sleeps still uses it. */
export function nodesUsing(
  { layout }: Pick<Store, "layout">,
  { machine, folder }: StoredWorktree,
): StoredNode[] {
  return layout
    .nodesOn(machine)
    .filter((node) =>
      [node, ...resumptionsOf(node), ...panesOf(node.arrangement ?? [])].some((each) =>
        folderHolds(folder, each.folder),
      ),
    );
}
