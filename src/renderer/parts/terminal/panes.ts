import type { Terminal } from "@xterm/xterm";
import type { ShownPane } from "../../../protocol/terminals.ts";
import type { Surface } from "./surface.ts";
import type { Point } from "./xterm-internals.ts";

const FRESH_MS = 1000;

export type Cell = { x: number; y: number };

/** It may lie outside the screen. */
export function cellAt({ element, cols, rows }: Terminal, { clientX, clientY }: Point): Cell {
  const {
    left = 0,
    top = 0,
    width = 1,
    height = 1,
  } = element?.querySelector(".xterm-screen")?.getBoundingClientRect() ?? {};
  return {
    x: Math.floor(((clientX - left) / width) * cols),
    y: Math.floor(((clientY - top) / height) * rows),
  };
}

export function nearestCell(terminal: Terminal, point: Point): Cell {
  const { x, y } = cellAt(terminal, point);
  return { x: Math.max(0, Math.min(x, terminal.cols - 1)), y: Math.max(0, Math.min(y, terminal.rows - 1)) };
}

/** Undefined on the line between two. */
export const paneAt = (panes: ShownPane[], { x, y }: Cell): ShownPane | undefined =>
  panes.length === 1
    ? panes[0]
    : panes.find(
        ({ left, top, width, height }) => x >= left && x < left + width && y >= top && y < top + height,
      );

/** Narrows a selection to a pane that has others beside it, and returns its text. Only within one row does it stay shown. */
export function clipSelection(terminal: Terminal, { left, top, width, height }: ShownPane): string {
  const { start, end } = terminal.getSelectionPosition() ?? {};
  if (!start || !end) return "";
  const rows = [];
  for (let y = Math.max(start.y, top); y <= Math.min(end.y, top + height - 1); y++) {
    const [from, to] = [
      Math.max(left, y === start.y ? start.x : 0),
      Math.min(left + width, y === end.y ? end.x : terminal.cols),
    ];
    if (from < to) rows.push({ from, to, y });
  }
  const [only] = rows;
  if (only && rows.length === 1) terminal.select(only.from, only.y, only.to - only.from);
  else terminal.clearSelection();
  return rows
    .map(({ from, to, y }) => terminal.buffer.active.getLine(y)?.translateToString(true, from, to).trimEnd())
    .join("\n");
}

/** tmux asks every terminal for the mouse, so only a question to it tells whether a program wants it. */
export class Panes {
  readonly #surface: Surface;
  #last: { at: number; answer: Promise<ShownPane[]>; panes?: ShownPane[] } | null = null;

  constructor(surface: Surface) {
    this.#surface = surface;
  }

  /** A key can start or end a program. */
  forget(): void {
    this.#last = null;
  }

  /** Calls back at once if they are known. They are none if tmux could not be asked. */
  use(then: (panes: ShownPane[]) => void = () => {}): void {
    const { scope, nodeId, signal } = this.#surface;
    if (!this.#last || (this.#last.panes && performance.now() - this.#last.at > FRESH_MS)) {
      const answer = scope.call("node.panes", { nodeId }).then((reply) => {
        const panes = reply.ok ? reply.panes : [];
        Object.assign(asked, { at: performance.now(), panes });
        return panes;
      });
      const asked = { at: performance.now(), answer };
      this.#last = asked;
    }
    if (this.#last.panes) then(this.#last.panes);
    else void this.#last.answer.then((panes) => signal.aborted || then(panes));
  }
}
