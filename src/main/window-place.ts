import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { app, type BrowserWindow, screen } from "electron";
import { z } from "zod";

const Place = z.object({
  x: z.int().optional(),
  y: z.int().optional(),
  width: z.int().positive(),
  height: z.int().positive(),
  maximised: z.boolean(),
});
type Place = z.infer<typeof Place>;

const FIRST: Place = { width: 1360, height: 860, maximised: false };
const SETTLE_MS = 300;

const file = () => join(app.getPath("userData"), "window.json");

function readPlace(): Place {
  try {
    return Place.parse(JSON.parse(readFileSync(file(), "utf8")));
  } catch {
    return FIRST;
  }
}

/** Where the last window was, drawn back onto a display if its own has gone or shrunk. */
export function lastPlace(): Place {
  const { x, y, maximised, ...size } = readPlace();
  const area = screen.getDisplayMatching({ x: x ?? 0, y: y ?? 0, ...size }).workArea;
  const [width, height] = [Math.min(size.width, area.width), Math.min(size.height, area.height)];
  if (x === undefined || y === undefined) return { width, height, maximised };
  return {
    x: Math.max(area.x, Math.min(x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(y, area.y + area.height - height)),
    width,
    height,
    maximised,
  };
}

export function rememberPlace(window: BrowserWindow): void {
  let timer: NodeJS.Timeout | undefined;
  function save() {
    clearTimeout(timer);
    if (window.isDestroyed()) return;
    try {
      writeFileSync(file(), JSON.stringify({ ...window.getNormalBounds(), maximised: window.isMaximized() }));
    } catch {
      // A full disk must not keep a window from closing.
    }
  }
  function saveOnceSettled() {
    clearTimeout(timer);
    timer = setTimeout(save, SETTLE_MS);
  }
  window.on("resize", saveOnceSettled).on("move", saveOnceSettled).on("close", save);
}
