import type { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import { keepMouseModes } from "./mouse/reports.ts";

const FONT_STEP_PX = 0.25;
const LEAST_FONT_PX = 2;

/** Nothing is sent, so the mouse selects text whatever the program asks for, and the wheel is the canvas's. */
export function onlyWatch(terminal: Terminal): void {
  terminal.options.disableStdin = true;
  keepMouseModes(terminal);
  terminal.attachCustomWheelEventHandler(() => false);
}

/** Where another has given the session its size, it is the font that gives way. */
export function shrinkToFit(terminal: Terminal, fitter: FitAddon, fullSize: number): void {
  for (let size = fullSize; ; ) {
    terminal.options.fontSize = size;
    const room = fitter.proposeDimensions();
    const ratio = room ? Math.min(room.cols / terminal.cols, room.rows / terminal.rows) : 1;
    if (!(ratio < 1) || size <= LEAST_FONT_PX) return;
    size = Math.max(LEAST_FONT_PX, Math.floor((size * ratio) / FONT_STEP_PX) * FONT_STEP_PX);
  }
}
