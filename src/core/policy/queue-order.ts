/** Projects take turns: each has one node in a round, and the rounds follow each other. */
export type Placed = { projectId: string; round: number };

/** A newcomer never joins the round that is being served, or those of the next could wait for ever. */
export function joined<Entry extends Placed>(queue: Entry[], newcomer: Omit<Entry, "round">): Entry[] {
  const ownLast = queue.findLast(({ projectId }) => projectId === newcomer.projectId);
  const round = ((ownLast ?? queue[0])?.round ?? 0) + 1;
  const index = queue.findLastIndex((entry) => entry.round <= round) + 1;
  return queue.toSpliced(index, 0, { ...newcomer, round } as Entry);
}

/** It joins the round of the one whose place it takes. */
export function moved<Entry extends Placed>(queue: Entry[], entry: Entry, index: number): Entry[] {
  const others = queue.filter((other) => other !== entry);
  const { round } = others[index] ?? others.at(-1) ?? entry;
  return others.toSpliced(index, 0, { ...entry, round });
}
