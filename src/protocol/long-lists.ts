import { dequal } from "dequal/lite";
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

/** Counted as it grows, since a few stretches could stand for any number of rows. */
const withRows: Rewrite = (pieces, before) => {
  let repeated = 0;
  return pieces.flatMap((piece) => {
    if (!Array.isArray(piece)) return piece;
    const rows = before.slice(...piece);
    repeated += rows.length;
    if (repeated > 2 * before.length) throw new Error("a list repeats its rows.");
    return rows;
  });
};

const rewritten =
  (rewrite: Rewrite) =>
  <Name extends Topic>(topic: Name, state: StateOf<Name>, before: StateOf<Name> | undefined) =>
    ((before && LONG_LISTS[topic]?.(state, before, rewrite)) ?? state) as StateOf<Name>;

/** A state as it is sent: without the rows that the client has from the one before. */
export const abridged = rewritten(withStretches);

/** Of a state as it was sent, only what is new. */
export const withoutStretches = rewritten((pieces) => pieces.filter((piece) => !Array.isArray(piece)));

/** None for a topic that is always sent whole. */
export function rowsIn<Name extends Topic>(topic: Name, state: StateOf<Name>): object[] {
  let found: object[] = [];
  LONG_LISTS[topic]?.(state, state, (rows) => {
    found = rows;
    return rows;
  });
  return found;
}

/** The reverse of `abridged`. Rows that have not changed are the same objects as before. */
export const restored = rewritten(withRows);
