import { removeWorktree } from "../../lifecycle/tasks/worktree-removal.ts";
import { nodesUsing } from "../../lifecycle/tasks/worktree-use.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"worktree"> = {
  "worktree.list": (core, { machine }) => ({
    worktrees: core.layout.worktrees.on(machine).map((worktree) => ({
      folder: worktree.folder,
      branch: worktree.branch,
      project: core.layout.projects().find(({ id }) => id === worktree.projectId)?.name ?? null,
      nodes: nodesUsing(core, worktree).map(({ session }) => session.name),
    })),
  }),

  "worktree.remove": (core, { machine, folder, discard }) =>
    removeWorktree(core, core.machines.get(machine), folder, discard),
};
