import type { Terminal } from "@xterm/xterm";

export type Point = { clientX: number; clientY: number };
type Locate = (point: Point, element: HTMLElement, ...rest: unknown[]) => unknown;

/** All that Moorage needs of xterm beyond its public interface. Its version is pinned for that reason. */
type Core = {
  screenElement: HTMLElement;
  _bufferService: { scrollLines(rows: number): void };
  buffer: {
    lines: { length: number; get(y: number): { resize(cols: number, filler: unknown): void } | undefined };
    getNullCell(): unknown;
  };
  _mouseService: { getCoords: Locate };
  _selectionService: {
    enable(): void;
    disable(): void;
    handleMouseDown(press: MouseEvent): void;
    _handleMouseMove(move: MouseEvent): void;
    _handleTrim(rows: number): void;
    _getMouseEventScrollAmount(point: Point): number;
    _model: { selectionStart: [x: number, y: number] | undefined };
  };
};

const coreOf = (terminal: Terminal) => (terminal as unknown as { _core: Core })._core;

function unscaled({ clientX, clientY }: Point, element: HTMLElement): Point {
  const { left, top, width } = element.getBoundingClientRect();
  const scale = width / element.offsetWidth || 1;
  return { clientX: left + (clientX - left) / scale, clientY: top + (clientY - top) / scale };
}

/** xterm divides distances on the screen by its unscaled cell size, so under the canvas's zoom it finds the wrong cell. */
export function correctMouseForZoom(terminal: Terminal): void {
  const { _mouseService: mouse, _selectionService: selection, screenElement } = coreOf(terminal);
  const [locate, scroll] = [
    mouse.getCoords.bind(mouse),
    selection._getMouseEventScrollAmount.bind(selection),
  ];
  mouse.getCoords = (point, element, ...rest) => locate(unscaled(point, element), element, ...rest);
  selection._getMouseEventScrollAmount = (point) => scroll(unscaled(point, screenElement));
}

/** xterm's own way goes through its scroll bar, which knows of new rows only a frame later. */
export const scrollAtOnce = (terminal: Terminal, rows: number): void =>
  coreOf(terminal)._bufferService.scrollLines(rows);

/** Made narrower, a screen without scrollback keeps the ends of its rows out of sight, and would copy them. */
export function cutRowsOnResize(terminal: Terminal): void {
  terminal.onResize(({ cols }) => {
    const { buffer } = coreOf(terminal);
    for (let y = 0; y < buffer.lines.length; y++) buffer.lines.get(y)?.resize(cols, buffer.getNullCell());
  });
}

/** While it is off, a press selects only with Shift, or with Option on a Mac. */
export function setSelecting(terminal: Terminal, isOn: boolean): void {
  coreOf(terminal)._selectionService[isOn ? "enable" : "disable"]();
}

/** xterm moves a selection along with text that a line feed scrolls, and tmux also scrolls by a command. */
export function keepSelectionOnItsText(terminal: Terminal): void {
  let isWholeScreen = true;
  terminal.parser.registerCsiHandler({ final: "r" }, ([top, bottom]) => {
    isWholeScreen = Number(top || 1) === 1 && Number(bottom || terminal.rows) >= terminal.rows;
    return false;
  });
  terminal.parser.registerCsiHandler({ final: "S" }, ([rows]) => {
    if (isWholeScreen && terminal.element) coreOf(terminal)._selectionService._handleTrim(Number(rows || 1));
    return false;
  });
}

/** Where a selection began: its column, and how many rows above the end of the buffer. */
export type Anchor = { x: number; rowsFromEnd: number };

export function anchorOf(terminal: Terminal): Anchor | null {
  const start = coreOf(terminal)._selectionService._model.selectionStart;
  return start ? { x: start[0], rowsFromEnd: terminal.buffer.active.length - start[1] } : null;
}

/** Goes on with a drag that began on another screen. */
export function resumeDrag(
  terminal: Terminal,
  { x, rowsFromEnd }: Anchor,
  { clientX, clientY }: Point,
): void {
  const selection = coreOf(terminal)._selectionService;
  const event = new MouseEvent("mousemove", { clientX, clientY, detail: 1 });
  selection.handleMouseDown(event);
  selection._model.selectionStart = [x, Math.max(0, terminal.buffer.active.length - rowsFromEnd)];
  selection._handleMouseMove(event);
}
