import { groupBy } from "../../../protocol/collections.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { HOLDING_NAMES } from "../../../protocol/task-text.ts";
import type { Holding, Removal } from "../../../protocol/worktrees.ts";
import { Git } from "../../git/git.ts";
import { holdingsOf } from "../../git/holdings.ts";
import { hasNote } from "../../git/inventory.ts";
import { listWorktrees } from "../../git/worktree-plan.ts";
import { deleteWorktree } from "../../git/worktrees.ts";
import { folderHolds } from "../../machine/folders.ts";
import type { Machine } from "../../machine/machine.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Store } from "../../store/store.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";
import { runScript } from "../../support/programs.ts";
import { inRepositoryQueue, inWorktreeQueue, nodesUsing } from "./worktree-use.ts";

type Parts = Pick<Store, "layout">;

const MOST_NAMED = 8;

function some(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

const describe = (holdings: Holding[]): string =>
  [...groupBy(holdings, ({ kind }) => kind)]
    .map(([kind, own]) => `It holds ${HOLDING_NAMES[kind]}: ${some(own.map(({ name }) => name))}.`)
    .join(" ");

/** A process there could write after we have looked. */
async function whyInUse(parts: Parts, machine: Machine, worktree: StoredWorktree): Promise<string | null> {
  const nodes = nodesUsing(parts, worktree).map((node) => parts.layout.mention(node.session));
  if (nodes.length > 0) return `It is still used by ${some(nodes)}.`;
  const processes = await machine.commandLines();
  const details = await machine.inspect(
    processes.map(({ pid }) => pid),
    [],
  );
  const inside = details
    .filter(({ folder }) => folder && folderHolds(worktree.folder, folder))
    .map(({ pid }) => `${processes.find((process) => process.pid === pid)?.name} (pid ${pid})`);
  return inside.length > 0 ? `It is the current folder of ${some(inside)}.` : null;
}

/** The one way in which a worktree goes. `discard` is from an earlier answer. The caller holds its queue. */
export async function removeUnlessLossy(
  parts: Parts,
  handle: MachineHandle,
  worktree: StoredWorktree,
  discard: string | undefined,
): Promise<Removal> {
  const { machine } = handle;
  const { folder, repository } = worktree;
  const [git, main] = [new Git(machine, folder), new Git(machine, repository)];
  const isThere = (await runScript(machine, '[ ! -e "$1" ] || echo there', [folder])) !== "";
  const branch = (isThere && (await git.ask("branch", "--show-current"))) || worktree.branch;
  const stays = (reason: string): Removal => ({
    folder,
    branch,
    removed: false,
    reason,
    holdings: [],
    discard: null,
  });
  const forgotten = (reason: string | null): Removal => {
    parts.layout.worktrees.forget(worktree);
    return { ...stays(""), removed: reason === null, reason };
  };

  const use = await whyInUse(parts, machine, worktree);
  if (use) return stays(use);
  if (!isThere) {
    // What git still keeps of a folder that has gone is left to `git worktree prune`.
    const listed = await listWorktrees(main).catch(() => null);
    if (!listed)
      return forgotten("It cannot be found, nor its repository read, so Moorage no longer lists it.");
    const moved = listed.slice(1).find((each) => each.exists && each.branch === branch);
    return forgotten(moved ? `Its branch is now in ${moved.folder}, which Moorage leaves alone.` : null);
  }
  if (worktree.isReady && !(await hasNote(git)))
    return forgotten("It is no longer the one that Moorage made, which leaves it alone.");
  const { holdings, state } = await holdingsOf(git);
  if (holdings.length > 0 && discard !== state)
    return { ...stays(describe(holdings)), holdings, discard: state };
  return inRepositoryQueue(handle, repository, async () => {
    const lateUse = await whyInUse(parts, machine, worktree);
    if (lateUse) return stays(lateUse);
    await deleteWorktree(main, folder);
    return forgotten(null);
  });
}

export async function removeWorktree(
  parts: Parts,
  handle: MachineHandle,
  folder: string,
  discard: string | undefined,
): Promise<Removal> {
  const worktree = parts.layout.worktrees.on(handle.machine.id).find((each) => each.folder === folder);
  if (!worktree)
    throw new Error(`${folder} is not a worktree that Moorage has made, or it has been removed already.`);
  return inWorktreeQueue(handle, worktree, () => removeUnlessLossy(parts, handle, worktree, discard)).catch(
    (error) => ({
      ...{ folder, branch: worktree.branch, removed: false },
      ...{ reason: reasonOf(error), holdings: [], discard: null },
    }),
  );
}
