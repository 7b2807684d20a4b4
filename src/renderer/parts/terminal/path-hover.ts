import type { Mention } from "./mentions.ts";
import { cellAt } from "./panes.ts";
import type { Surface } from "./surface.ts";

/** A pointer on its way across a terminal asks nothing of the machine. */
const REST_MS = 80;

type Hinted = Pick<Mention, "start" | "end"> & { hint: string };

const screenOf = ({ terminal }: Surface) => terminal.element?.querySelector(".xterm-screen");

/** Counted from the top left, row after row. History lies over the live screen, and only the upper one is pointed at. */
export function cellUnder({ terminal }: Surface, event: MouseEvent): number | null {
  const [{ cols, rows, element }, { x, y }] = [terminal, cellAt(terminal, event)];
  const isOnIt = event.target instanceof Node && element?.contains(event.target);
  return isOnIt && x >= 0 && x < cols && y >= 0 && y < rows ? y * cols + x : null;
}

function underlines({ terminal: { cols, rows } }: Surface, { start, end }: Hinted): HTMLElement[] {
  const marks: HTMLElement[] = [];
  for (let y = Math.floor(start / cols); y * cols < end; y++) {
    const [left, right] = [Math.max(0, start - y * cols), Math.min(cols, end - y * cols)];
    const mark = Object.assign(document.createElement("div"), { className: "path-underline" });
    Object.assign(mark.style, {
      left: `${(100 * left) / cols}%`,
      width: `${(100 * (right - left)) / cols}%`,
      top: `${(100 * (y + 1)) / rows}%`,
    });
    marks.push(mark);
  }
  return marks;
}

/**
 * Marks the link on which the pointer comes to rest. As one of xterm's link providers, a slow machine would hold
 * up every web link, and its answer would be lost if the pointer had moved on by a cell.
 */
export function markOnHover(surface: Surface, linkAt: (cell: number) => Promise<Hinted | null>): void {
  const { terminal, host, signal } = surface;
  let cell: number | null = null;
  let resting: number | undefined;
  let shown: (Hinted & { marks: HTMLElement[]; text: string }) | null = null;

  const textAt = (at: number) =>
    terminal.buffer.active
      .getLine(terminal.buffer.active.viewportY + Math.floor(at / terminal.cols))
      ?.translateToString() ?? "";

  function hide() {
    clearTimeout(resting);
    if (!shown) return;
    for (const mark of shown.marks) mark.remove();
    screenOf(surface)?.classList.remove("xterm-cursor-pointer");
    host.removeAttribute("title");
    shown = null;
  }

  async function look(at: number) {
    const text = textAt(at);
    const link = await linkAt(at);
    if (!link || shown || signal.aborted || at !== cell || text !== textAt(at)) return;
    shown = { ...link, marks: underlines(surface, link), text: textAt(link.start) };
    screenOf(surface)?.append(...shown.marks);
    screenOf(surface)?.classList.add("xterm-cursor-pointer");
    host.title = link.hint;
  }

  function moveTo(next: number | null) {
    if (next === cell) return;
    cell = next;
    if (shown && next !== null && shown.start <= next && next < shown.end) return;
    hide();
    if (next !== null) resting = window.setTimeout(look, REST_MS, next);
  }

  const follow = (event: MouseEvent) => moveTo(event.buttons ? null : cellUnder(surface, event));
  host.addEventListener("mousemove", follow, { capture: true, signal });
  host.addEventListener("mouseleave", () => moveTo(null), { signal });
  terminal.onRender(() => shown && shown.text !== textAt(shown.start) && moveTo(null));
  signal.addEventListener("abort", () => clearTimeout(resting));
}
