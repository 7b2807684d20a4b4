import type { OutputOf } from "../../../protocol/operations.ts";
import { sizeOf } from "../../../protocol/task-text.ts";
import { type Base, changedFiles, forkPoint } from "../../git/changes.ts";
import { type Checkout, checkoutOf, checkoutsOf } from "../../git/checkouts.ts";
import { Git, shortName } from "../../git/git.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { folderOf } from "../../sessions/statuses.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";

type Parts = Pick<Store, "layout" | "marks" | "isWritable" | "isOpen">;

/** Outside a worktree of ours, a task is compared with the commit that it found there. */
function baseOf({ layout, marks }: Parts, node: StoredNode, { top, commit }: Checkout): Base {
  const worktree = layout.worktrees.holding(node.session.machine, top);
  if (worktree?.folder === top) return worktree.base;
  const { checkout } = marks.of(node.id);
  return { ref: null, commit: checkout?.top === top ? checkout.began : commit };
}

function note(parts: Parts, node: StoredNode, checkout: Checkout | null): void {
  const { layout, marks, isWritable, isOpen } = parts;
  if (!isOpen() || !isWritable || !layout.findNode(node.id)) return;
  if (!checkout) marks.set(node.id, { checkout: null, changes: null });
  else {
    const { top, branch } = checkout;
    marks.set(node.id, { checkout: { top, branch, began: baseOf(parts, node, checkout).commit } });
  }
}

/** Finds out which repository and branch each of those nodes is in, with one script for them all. */
export async function noteCheckouts(parts: Parts, handle: MachineHandle, nodes: StoredNode[]) {
  const folders = nodes.map((node) => folderOf(handle, node));
  const distinct = [...new Set(folders)];
  const checkouts = distinct.length > 0 ? await checkoutsOf(handle.machine, distinct) : [];
  return nodes.map((node, index) => {
    const checkout = checkouts[distinct.indexOf(folders[index] ?? "")] ?? null;
    note(parts, node, checkout);
    return checkout;
  });
}

/** Its size is kept for the lists, which run no git themselves. */
export async function readChanges(
  parts: Parts,
  handle: MachineHandle,
  node: StoredNode,
  known?: Checkout,
): Promise<OutputOf<"changes.list">> {
  const { layout, marks, isWritable, isOpen } = parts;
  const checkout = known ?? (await checkoutOf(handle.machine, folderOf(handle, node)));
  note(parts, node, checkout);
  const [git, base] = [new Git(handle.machine, checkout.top), baseOf(parts, node, checkout)];
  const from = await forkPoint(git, base);
  const files = await changedFiles(git, from);
  if (isOpen() && isWritable && layout.findNode(node.id)) marks.set(node.id, { changes: sizeOf(files) });
  return { branch: checkout.branch, base: shortName(base.ref ?? from), folder: checkout.top, from, files };
}
