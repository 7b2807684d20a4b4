import type { Frame } from "../../../protocol/workspace.ts";

const GAP = 32;

/** Row by row, as the eye would take them. A node joins the row whose first node's upper half it starts in. */
export function inReadingOrder<Item extends { frame: Frame }>(items: Item[]): Item[] {
  const rows: Item[][] = [];
  for (const item of items.toSorted((one, other) => one.frame.y - other.frame.y)) {
    const row = rows.at(-1);
    const first = row?.[0]?.frame;
    if (row && first && item.frame.y < first.y + first.height / 2) row.push(item);
    else rows.push([item]);
  }
  return rows.flatMap((row) => row.sort((one, other) => one.frame.x - other.frame.x));
}

/** A square grid from their top left corner. Sizes are kept, since a resize makes a program draw again. */
export function tidied<Item extends { frame: Frame }>(items: Item[]): Item[] {
  const ordered = inReadingOrder(items);
  const columns = Math.ceil(Math.sqrt(ordered.length));
  const widths: number[] = [];
  const heights: number[] = [];
  const cellOf = (index: number) => [index % columns, Math.floor(index / columns)] as const;
  for (const [index, { frame }] of ordered.entries()) {
    const [column, row] = cellOf(index);
    widths[column] = Math.max(widths[column] ?? 0, frame.width);
    heights[row] = Math.max(heights[row] ?? 0, frame.height);
  }

  const left = Math.min(...items.map(({ frame }) => frame.x));
  const top = Math.min(...items.map(({ frame }) => frame.y));
  const past = (start: number, extents: number[]) => extents.reduce((sum, each) => sum + each + GAP, start);
  return ordered.map((item, index) => {
    const [column, row] = cellOf(index);
    const place = { x: past(left, widths.slice(0, column)), y: past(top, heights.slice(0, row)) };
    return { ...item, frame: { ...item.frame, ...place } };
  });
}
