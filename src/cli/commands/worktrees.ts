import type { Command } from "commander";
import type { OutputOf } from "../../protocol/operations.ts";
import { findMachine, folderOn, onMachine, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { type Column, table } from "../table.ts";
import { describeRemoval, removeWorktree } from "../worktree-removal.ts";

const COLUMNS: Column<OutputOf<"worktree.list">["worktrees"][number]>[] = [
  { heading: "BRANCH", cell: ({ branch }) => branch },
  { heading: "PROJECT", cell: ({ project }) => project ?? "-" },
  { heading: "USED BY", cell: ({ nodes }) => nodes.join(",") || "-" },
  { heading: "FOLDER", cell: ({ folder }) => folder },
];

export function worktrees(program: Command): void {
  onMachine(program.command("worktrees"))
    .description("list the worktrees that were made for tasks, or remove one")
    .option("--remove <branch or folder>", "remove that one, unless it is in use or something would be lost")
    .action(async (options: Target & { remove?: string }, command) => {
      const listed = await withSupervisor("read", async (call) =>
        call("worktree.list", { machine: await findMachine(call, options) }),
      );
      const wanted = options.remove?.trim();
      if (wanted === undefined)
        return respond(command, listed, table(listed.worktrees, COLUMNS, ["No worktrees."]));
      const path = folderOn(options, wanted).replace(/\/+$/, "");
      const [only, another] = listed.worktrees.filter(
        ({ branch, folder }) => branch === wanted || folder === path,
      );
      if (!only) throw new Error(`Moorage has made no worktree with the branch or the folder ${wanted}.`);
      if (another)
        throw new Error(`Several have that branch, so name its folder: ${only.folder}, ${another.folder}.`);
      const removal = await removeWorktree(only.folder, options);
      if (!removal.removed) throw new Error(describeRemoval(removal));
      respond(command, removal, [describeRemoval(removal)]);
    });
}
