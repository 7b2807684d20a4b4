import { dequal } from "dequal/lite";
import { LIMITS } from "./limits.ts";
import type { StateOf, Topic } from "./topics.ts";

/** Among rows, which are objects: that stretch of the list that was sent last. */
type Stretch = [start: number, end: number];

type Rewrite = <Row extends object>(rows: Row[], before: Row[], keyOf: (row: Row) => string) => unknown[];

/** The topics that have a row for each node. */
const LONG_LISTS: {
  [Name in Topic]?: (state: StateOf<Name>, before: StateOf<Name>, rewrite: Rewrite) => unknown;
} = {
  workspace: (state, before, rewrite) => ({
    ...state,
    nodes: rewrite(state.nodes, before.nodes, ({ id }) => id),
  }),
  sessions: (state, before, rewrite) => rewrite(state, before, ({ ref }) => ref.run),
};

const withStretches: Rewrite = (rows, before, keyOf) => {
  const places = new Map(before.map((row, place) => [keyOf(row), place]));
  const pieces: (object | Stretch)[] = [];
  for (const row of rows) {
    const [place = -1, last] = [places.get(keyOf(row)), pieces.at(-1)];
    if (!dequal(row, before[place])) pieces.push(row);
    else if (Array.isArray(last) && last[1] === place) last[1]++;
    else pieces.push([place, place + 1]);
  }
  return pieces;
};

/** Counted as it grows, since a few stretches can stand for any number of rows. */
const withRows: Rewrite = (pieces, before) => {
  let count = 0;
  return pieces.flatMap((piece) => {
    const rows = Array.isArray(piece) ? before.slice(...piece) : [piece];
    count += rows.length;
    if (count > LIMITS.rows) throw new Error(`A list has more than ${LIMITS.rows} rows.`);
    return rows;
  });
};

const rewritten =
  (rewrite: Rewrite) =>
  <Name extends Topic>(topic: Name, state: StateOf<Name>, before: StateOf<Name> | undefined) =>
    ((before && LONG_LISTS[topic]?.(state, before, rewrite)) ?? state) as StateOf<Name>;

/** A state as it is sent: without the rows that the client has from the one before. */
export const abridged = rewritten(withStretches);

/** The reverse. Rows that have not changed are the same objects as before. */
export const restored = rewritten(withRows);
