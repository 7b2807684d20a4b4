const DEAD_PANE_LINE = /^.*Pane is dead \(.*$/m;

/** tmux writes a line on a dead pane's bottom row, which would push its real last lines out of sight. */
export const withoutDeadPaneLine = (screen: string): string => screen.replace(DEAD_PANE_LINE, "").trimEnd();

const ESC = "\x1b";
export const COLOURS_AND_LINKS = new RegExp(`${ESC}\\[[\\d;:]*m|${ESC}\\]8;.*?${ESC}\\\\`, "g");
const MOST_LINES = 8;

/** The end of a screen as plain text, less the blank lines and the rules of an agent's input box. */
export const lastLines = (screen: string): string =>
  withoutDeadPaneLine(screen.replace(COLOURS_AND_LINKS, ""))
    .split("\n")
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .slice(-MOST_LINES)
    .map((line) => line.trim().slice(0, 120))
    .join("\n");
