/** Snapshots arrive whole. Reusing what did not change lets React skip all but the changed items. */
export function keepUnchanged<Item extends { id: string }>(before: Item[], after: Item[]): Item[] {
  const earlier = new Map(before.map((item) => [item.id, item]));
  const merged = after.map((item) => {
    const old = earlier.get(item.id);
    return old && JSON.stringify(old) === JSON.stringify(item) ? old : item;
  });
  return merged.length === before.length && merged.every((item, index) => item === before[index])
    ? before
    : merged;
}
