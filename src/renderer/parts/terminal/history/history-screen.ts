import type { Terminal } from "@xterm/xterm";
import type { ShownPane } from "../../../../protocol/terminals.ts";
import { handleKeys } from "../keys.ts";
import { enableLinks } from "../links.ts";
import { createXterm, followAppearance, type Surface } from "../surface.ts";
import { correctMouseForZoom, scrollAtOnce } from "../xterm-internals.ts";
import { type HistoryText, type Marking, SHOWN_MARK_RGB } from "./history-text.ts";

/** xterm needs 12 bytes for a cell, so it is given only the lines around those that are shown. */
const LINES_AROUND = 600;
const MOST_ROWS = 200_000;
const [HOLD_FRAME, SHOW_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];
const CLEAR = "\x1b]8;;\x1b\\\x1b[0m\x1b[?25l\x1b[H\x1b[2J\x1b[3J";

/** A row of a line. */
export type Place = { line: number; row: number };

/** A second xterm, which lies over a pane and shows a part of its history. */
export class HistoryScreen {
  readonly terminal: Terminal;
  readonly element = Object.assign(document.createElement("div"), { className: "terminal-history" });
  readonly #disposal = new AbortController();
  /** The lines that xterm has, and the row at which each begins. */
  #held = { from: 0, to: 0, starts: [] as number[] };

  constructor(
    live: Surface,
    { left, top, width: cols, height: rows }: ShownPane,
    turnPage: (by: -1 | 1) => void,
  ) {
    const { terminal } = createXterm({ cols, rows, scrollback: MOST_ROWS });
    this.terminal = terminal;
    const surface = { ...live, terminal, signal: this.#disposal.signal };
    followAppearance(surface, () => {});
    terminal.options.fontSize = live.terminal.options.fontSize ?? 0;
    terminal.unicode.activeVersion = live.terminal.unicode.activeVersion;
    handleKeys(surface, turnPage);
    // A paste that begins here must be bracketed as the live one would be.
    if (live.terminal.modes.bracketedPasteMode) terminal.write("\x1b[?2004h");
    enableLinks(surface);

    const screen = live.host.querySelector<HTMLElement>(".xterm-screen");
    const [x, y] = [
      ((screen?.offsetWidth ?? 0) * left) / live.terminal.cols,
      ((screen?.offsetHeight ?? 0) * top) / live.terminal.rows,
    ];
    Object.assign(this.element.style, { left: `${x}px`, top: `${y}px`, visibility: "hidden" });
    this.element.toggleAttribute("data-at-left", left === 0);
    // A key closes it and moves the focus, and the page would then type that key again in the live terminal.
    this.element.addEventListener("keypress", (press) => press.preventDefault(), { capture: true });
    live.host.append(this.element);
    terminal.open(this.element);
    correctMouseForZoom(terminal);
  }

  get top(): Place {
    const { from, starts } = this.#held;
    const { viewportY } = this.terminal.buffer.active;
    const index = Math.max(
      0,
      starts.findLastIndex((start) => start <= viewportY),
    );
    return { line: from + index, row: viewportY - (starts[index] ?? 0) };
  }

  get held(): { from: number; to: number } {
    return this.#held;
  }

  /** How many rows it can still scroll, with the lines that it has. */
  get room(): { above: number; below: number } {
    const { viewportY, baseY } = this.terminal.buffer.active;
    return { above: viewportY, below: baseY - viewportY };
  }

  /** With that place at the top, or else with the marked match in the middle. `end` fixes where the lines that it holds end. */
  async show(text: HistoryText, place: Place | null, marking: Marking | null, end?: number): Promise<void> {
    const { terminal } = this;
    const line = place?.line ?? marking?.shown.line ?? 0;
    const from = Math.max(0, line - LINES_AROUND);
    const to = Math.min(text.length, end ?? line + terminal.rows + LINES_AROUND);
    terminal.clearSelection();
    this.scroll(this.room.below);
    await new Promise<void>((drawn) =>
      terminal.write(HOLD_FRAME + CLEAR + text.drawn(from, to, marking), drawn),
    );
    if (this.#disposal.signal.aborted) return;

    const buffer = terminal.buffer.active;
    const starts = Array.from({ length: buffer.length }, (_, y) => y).filter(
      (y) => !buffer.getLine(y)?.isWrapped,
    );
    this.#held = { from, to, starts };
    const start = starts[line - from] ?? buffer.length;
    const row = place ? start + place.row : this.#markedRowFrom(start) - Math.floor(terminal.rows / 2);
    this.scroll(row - buffer.viewportY);
    terminal.write(SHOW_FRAME, () =>
      requestAnimationFrame(() => this.element.style.removeProperty("visibility")),
    );
  }

  /** Returns the rows that were too many. */
  scroll(rows: number): number {
    const { above, below } = this.room;
    const possible = Math.max(-above, Math.min(below, rows));
    scrollAtOnce(this.terminal, possible);
    return rows - possible;
  }

  dispose(): void {
    this.#disposal.abort();
    this.terminal.dispose();
    this.element.remove();
  }

  #markedRowFrom(start: number): number {
    const { buffer, cols } = this.terminal;
    for (let y = start; y < buffer.active.length; y++)
      for (let x = 0, row = buffer.active.getLine(y); x < cols; x++)
        if (row?.getCell(x)?.getBgColor() === SHOWN_MARK_RGB) return y;
    return start;
  }
}
