import type { ShownPane } from "../../protocol/terminals.ts";
import { exactId, type TmuxCommand } from "./command.ts";
import type { TmuxSession } from "./session.ts";

/** A pane that can be seen, and what it shows at one moment. */
export type StillPane = ShownPane & {
  /** In the window, and only in the pane that has it. */
  cursor: { x: number; y: number } | null;
  lines: string[];
};

const FORMAT = [
  ...["pane_id", "pane_active", "window_zoomed_flag", "pane_left", "pane_top", "pane_width", "pane_height"],
  ...["history_size", "cursor_x", "cursor_y", "mouse_any_flag", "pane_in_mode", "alternate_on"],
].map((name) => `#{${name}}`);

export const listShownPanes = (session: TmuxSession): TmuxCommand => [
  ...["list-panes", "-t", exactId(session), "-F", FORMAT.join(" ")],
];

export function parseShownPanes(output: string): Omit<StillPane, "lines">[] {
  return output
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [id = "", ...figures] = line.split(" ");
      const [
        isActive,
        isZoomed,
        left = 0,
        top = 0,
        width = 0,
        height = 0,
        historyLines = 0,
        x = 0,
        y = 0,
        ...flags
      ] = figures.map(Number);
      const cursor = isActive ? { x: left + x, y: top + y } : null;
      const [wantsMouse, isInMode, isFullScreen = false] = flags.map(Boolean);
      const use = { isActive: Boolean(isActive), takesMouse: Boolean(wantsMouse || isInMode), isFullScreen };
      return isZoomed && !isActive ? [] : { id, left, top, width, height, historyLines, cursor, ...use };
    });
}

export const LIST_SHOWN_WINDOWS: TmuxCommand = [
  ...["list-panes", "-a", "-F"],
  `#{?window_active,#{pid} #{session_id}|#{window_width} #{window_height} #{window_activity}|${FORMAT.join(" ")},}`,
];

/** A session's current window. `outputAt` is in whole seconds. */
export type ShownWindow = { cols: number; rows: number; outputAt: number; panes: Omit<StillPane, "lines">[] };

/** By the server's pid and the session's id, with a space between. */
export function parseShownWindows(output: string): Map<string, ShownWindow> {
  const windows = new Map<string, ShownWindow>();
  for (const line of output.split("\n").filter(Boolean)) {
    const [key = "", figures = "", pane = ""] = line.split("|");
    const [cols = 0, rows = 0, outputAt = 0] = figures.split(" ").map(Number);
    windows.set(key, {
      cols,
      rows,
      outputAt,
      panes: [...(windows.get(key)?.panes ?? []), ...parseShownPanes(pane)],
    });
  }
  return windows;
}

const moveTo = (x: number, y: number) => `\x1b[${y + 1};${x + 1}H`;
/** Output was cut anywhere: this ends a held frame and a link, and sets the character sets, region and wrapping. */
const BEGIN = "\x18\x1b[?2026l\x1b]8;;\x1b\\\x1b(B\x1b)0\x1b[r\x1b[?7l";
const PLAIN = "\x0f\x1b[m";

/** Colours run on from line to line in a capture, so a pane is erased before any of it is written. */
export function drawStill(panes: StillPane[], rows: number): string {
  const drawn = panes.map(({ left, top, width, height, lines }) => {
    const starts = Array.from({ length: Math.min(height, rows - top) }, (_, row) => moveTo(left, top + row));
    const erased = starts.map((start) => `${start}\x1b[${width}X`);
    return [PLAIN, ...erased, ...starts.map((start, row) => start + (lines[row] ?? ""))].join("");
  });
  const cursors = panes.map(({ cursor }) => (cursor ? moveTo(cursor.x, cursor.y) : ""));
  return [BEGIN, ...drawn, PLAIN, "\x1b[?7h", ...cursors].join("");
}

/** Whether so little has changed from one to the next that the output is likely no flood. */
export const isCalm = (before: StillPane[], now: StillPane[]): boolean =>
  now.every(({ id, historyLines, height, lines }) => {
    const earlier = before.find((pane) => pane.id === id);
    if (!earlier) return false;
    const changed = lines.filter((line, row) => line !== earlier.lines[row]).length;
    return changed + Math.abs(historyLines - earlier.historyLines) <= height / 4;
  });
