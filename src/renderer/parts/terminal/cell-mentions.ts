import type { Terminal } from "@xterm/xterm";
import { type Mention, mentionsAt } from "./mentions.ts";

/** On each side of the row under the pointer. */
const MOST_ROWS = 6;
const WIDER_THAN_MARGIN = " ".repeat(6);

/** `cells` has, for each code unit of the text, the cells that its character takes. */
type Row = { text: string; cells: { start: number; end: number }[]; isWrapped: boolean };

function readRow({ buffer, cols }: Terminal, y: number): Row | null {
  const line =
    buffer.active.viewportY + y < 0 ? undefined : buffer.active.getLine(buffer.active.viewportY + y);
  if (!line) return null;
  const row: Row = { text: "", cells: [], isWrapped: line.isWrapped };
  for (let x = 0; x < cols; x++) {
    const cell = line.getCell(x);
    const width = cell?.getWidth();
    // The last cell stays empty where a wide character did not fit.
    if (!cell || !width || (x === cols - 1 && !cell.getChars())) continue;
    const characters = cell.getChars() || " ";
    const start = y * cols + x;
    row.text += characters;
    while (row.cells.length < row.text.length) row.cells.push({ start, end: start + width });
  }
  return row;
}

/** Neither tmux nor an agent always marks a row as wrapped, so one that follows a row which is about full may be. */
const mayContinue = (upper: Row, lower: Row) => lower.isWrapped || !upper.text.endsWith(WIDER_THAN_MARGIN);

/** Agents wrap within margins of their own. */
function withoutMargins(row: Row): Row {
  const [start, text] = [row.text.length - row.text.trimStart().length, row.text.trim()];
  return { ...row, text, cells: row.cells.slice(start, start + text.length) };
}

function mentionsAcross(rows: Row[], cell: number): Mention[] {
  const cells = rows.flatMap((row) => row.cells);
  const index = cells.findIndex(({ start, end }) => start <= cell && cell < end);
  return mentionsAt(rows.map(({ text }) => text).join(""), index).map((mention) => ({
    ...mention,
    start: cells[mention.start]?.start ?? 0,
    end: cells[mention.end - 1]?.end ?? 0,
  }));
}

/** What may be a path at a cell, the longest first. Cells are counted from the top left, row after row. */
export function mentionsAtCell(terminal: Terminal, cell: number): Mention[] {
  const y = Math.floor(cell / terminal.cols);
  const own = readRow(terminal, y);
  if (!own) return [];
  function neighbours(first: Row, step: 1 | -1): Row[] {
    const rows: Row[] = [];
    while (rows.length < MOST_ROWS) {
      const [near, next] = [rows.at(-1) ?? first, readRow(terminal, y + step * (rows.length + 1))];
      if (!next || !(step > 0 ? mayContinue(near, next) : mayContinue(next, near))) break;
      rows.push(next);
    }
    return rows;
  }
  const joined = [...neighbours(own, -1).reverse(), own, ...neighbours(own, 1)];
  return (joined.length > 1 ? [joined, joined.map(withoutMargins), [own]] : [joined])
    .flatMap((rows) => mentionsAcross(rows, cell))
    .sort((one, other) => other.end - other.start - (one.end - one.start));
}
