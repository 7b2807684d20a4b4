import { groupBy } from "./collections.ts";
import { identityKey } from "./identity.ts";
import type { ProcessIdentity } from "./names.ts";

type Child = ProcessIdentity & { parentPid: number };

/** Roots are under `null`. A parent younger than its child only reuses the real parent's pid. */
export function childrenByParent<Item extends Child>(processes: Item[]): Map<Item | null, Item[]> {
  // One confirmation can hold the processes of several machines, whose pids overlap.
  const byPid = new Map(processes.map((process) => [`${process.boot}/${process.pid}`, process]));
  return groupBy(processes, (process) => {
    const parent = byPid.get(`${process.boot}/${process.parentPid}`);
    return parent && parent !== process && parent.start <= process.start ? parent : null;
  });
}

/** Those of `processes` that are among `roots`, or below one. */
export function withDescendants<Item extends Child>(processes: Item[], roots: ProcessIdentity[]): Set<Item> {
  const rootKeys = new Set(roots.map(identityKey));
  const children = childrenByParent(processes);
  const found = new Set(processes.filter((process) => rootKeys.has(identityKey(process))));
  for (const process of found) for (const child of children.get(process) ?? []) found.add(child);
  return found;
}
