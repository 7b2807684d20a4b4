import { groupBy } from "../../../protocol/collections.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { HOLDING_NAMES, type Holding, type Removal } from "../../../protocol/worktrees.ts";
import { Git } from "../../git/git.ts";
import { holdingsOf } from "../../git/holdings.ts";
import { deleteWorktree } from "../../git/worktrees.ts";
import { folderHolds } from "../../machine/folders.ts";
import type { Machine } from "../../machine/machine.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Store } from "../../store/store.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";
import { runScript } from "../../support/programs.ts";
import { inRepositoryQueue, inWorktreeQueue, nodesUsing } from "./worktrees.ts";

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
  const nodes = nodesUsing(parts, worktree).map(({ title, session }) => `“${title}” (${session.name})`);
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

/** The one way in which a worktree that has had a node goes. `discard` is from an earlier answer. */
export async function removeWorktree(
  parts: Parts,
  handle: MachineHandle,
  folder: string,
  discard: string | undefined,
): Promise<Removal> {
  const { machine } = handle;
  const worktree = parts.layout.worktrees.on(machine.id).find((each) => each.folder === folder);
  if (!worktree)
    throw new Error(`${folder} is not a worktree that Moorage has made, or it has been removed already.`);
  const { branch, repository } = worktree;
  const stays = (reason: string): Removal => ({
    folder,
    branch,
    removed: false,
    reason,
    holdings: [],
    discard: null,
  });

  async function remove(worktree: StoredWorktree): Promise<Removal> {
    const use = await whyInUse(parts, machine, worktree);
    if (use) return stays(use);
    // What git still keeps of a folder that has gone is left to `git worktree prune`.
    if (await runScript(machine, '[ ! -e "$1" ] || echo there', [folder])) {
      const { holdings, state } = await holdingsOf(new Git(machine, folder));
      if (holdings.length > 0 && discard !== state)
        return { ...stays(describe(holdings)), holdings, discard: state };
      const lateUse = await inRepositoryQueue(handle, repository, async () => {
        const use = await whyInUse(parts, machine, worktree);
        if (!use) await deleteWorktree(new Git(machine, repository), folder);
        return use;
      });
      if (lateUse) return stays(lateUse);
    }
    parts.layout.worktrees.forget(worktree);
    return { folder, branch, removed: true, reason: null, holdings: [], discard: null };
  }
  return inWorktreeQueue(handle, worktree, () => remove(worktree).catch((error) => stays(reasonOf(error))));
}
