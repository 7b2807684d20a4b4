import { z } from "zod";
import { ChangedFile } from "../changes.ts";
import { Folder, Id, MachineId } from "../names.ts";
import { Removal } from "../worktrees.ts";
import { operation } from "./operation.ts";

export const taskOperations = {
  "changes.list": operation(
    "read",
    "All that differs in a node's repository from its base: committed, uncommitted and untracked. It wakes nothing.",
    { nodeId: Id },
    {
      /** Null on a detached HEAD. */
      branch: z.string().nullable(),
      base: z.string(),
      /** The top of the repository, or of its worktree. */
      folder: z.string(),
      /** Where the branch left its base. */
      from: z.string(),
      files: z.array(ChangedFile),
    },
  ),
  "changes.patch": operation(
    "read",
    "The unified diff of some of those files. Null if it is too large.",
    {
      machine: MachineId,
      folder: Folder,
      from: z.string().regex(/^[0-9a-f]{40,64}$/),
      paths: z.array(z.string().min(1)).min(1).max(200),
    },
    { patch: z.string().nullable() },
  ),

  "worktree.list": operation(
    "read",
    "The worktrees that were made for tasks on a machine, each with the nodes that use it.",
    { machine: MachineId },
    {
      worktrees: z.array(
        z.object({
          folder: z.string(),
          branch: z.string(),
          project: z.string().nullable(),
          nodes: z.array(z.string()),
        }),
      ),
    },
  ),
  "worktree.remove": operation(
    "write",
    "Removes one of those, unless it is in use or something would be lost with it. Its branch stays.",
    { machine: MachineId, folder: Folder, discard: z.string().max(100).optional() },
    Removal.shape,
  ),
};
