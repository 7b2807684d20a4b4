import { childrenByParent } from "../../protocol/family.ts";
import type { Process } from "../../protocol/sessions.ts";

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
