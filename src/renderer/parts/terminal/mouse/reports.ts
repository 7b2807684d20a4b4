import type { Terminal } from "@xterm/xterm";
import { nearestCell } from "../panes.ts";

const TRACKING_MODES = [9, 1000, 1002, 1003];
const ANY_MOTION = 1003;
const CODES = { motion: 32, noButton: 3, up: 64, down: 65, shift: 4, alt: 8, ctrl: 16 };

/** Keeps xterm from taking the mouse for tmux, so that it selects. Returns what tells whether a program wants every move. */
export function keepMouseModes(terminal: Terminal): () => boolean {
  let wantsMotion = false;
  for (const final of ["h", "l"])
    terminal.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
      if (modes.includes(ANY_MOTION)) wantsMotion = final === "h";
      return modes.some((mode) => TRACKING_MODES.includes(Number(mode)));
    });
  return () => wantsMotion;
}

function buttonOf(event: MouseEvent): number {
  if (event instanceof WheelEvent) return event.deltaY < 0 ? CODES.up : CODES.down;
  if (event.type !== "mousemove") return event.button;
  // The page has the right button before the middle one.
  const held = [1, 4, 2].findIndex((bit) => event.buttons & bit);
  return CODES.motion + (held < 0 ? CODES.noButton : held);
}

/** As a terminal reports it to its program. */
export function reportOf(terminal: Terminal, event: MouseEvent): string {
  const { x, y } = nearestCell(terminal, event);
  const keys =
    (event.shiftKey ? CODES.shift : 0) + (event.altKey ? CODES.alt : 0) + (event.ctrlKey ? CODES.ctrl : 0);
  return `\x1b[<${buttonOf(event) + keys};${x + 1};${y + 1}${event.type === "mouseup" ? "m" : "M"}`;
}
