import { groupBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Process } from "../../protocol/sessions.ts";

/** Roots are under `null`. A parent younger than its child only reuses the real parent's pid. */
function childrenByParent<Item extends Process>(processes: Item[]): Map<Item | null, Item[]> {
  // One confirmation can hold the processes of several machines, whose pids overlap.
  const byPid = new Map(processes.map((process) => [`${process.boot}/${process.pid}`, process]));
  return groupBy(processes, (process) => {
    const parent = byPid.get(`${process.boot}/${process.parentPid}`);
    return parent && parent !== process && parent.start <= process.start ? parent : null;
  });
}

export type Branch<Item> = { process: Item; parent: Item | null; depth: number };

/** Each process once, after its parent. Siblings keep the order that they came in. */
export function asTree<Item extends Process>(processes: Item[]): Branch<Item>[] {
  const children = childrenByParent(processes);
  const branches = new Map<Item, Branch<Item>>();
  // The members of a cycle are below no root, so every process gets a turn as one.
  for (const root of [...(children.get(null) ?? []), ...processes]) {
    const waiting: Branch<Item>[] = [{ process: root, parent: null, depth: 0 }];
    for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
      const { process: parent, depth } = branch;
      if (branches.has(parent)) continue;
      branches.set(parent, branch);
      for (const process of [...(children.get(parent) ?? [])].reverse()) {
        waiting.push({ process, parent, depth: depth + 1 });
      }
    }
  }
  return [...branches.values()];
}

/** Those of `processes` that are among `roots`, or below one. */
export function withDescendants<Item extends Process>(
  processes: Item[],
  roots: ProcessIdentity[],
): Set<Item> {
  const rootKeys = new Set(roots.map(identityKey));
  const children = childrenByParent(processes);
  const found = new Set(processes.filter((process) => rootKeys.has(identityKey(process))));
  for (const process of found) for (const child of children.get(process) ?? []) found.add(child);
  return found;
}
