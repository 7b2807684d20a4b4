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
  /** Its page keeps what it shows under this number. */
  slot: z.int().nonnegative().default(0),
});
export type Place = z.infer<typeof Place>;

/** The window that was used last, with the others that were open. */
const Places = Place.extend({ others: z.array(Place).max(50).default([]) });

const FIRST: Place = { width: 1360, height: 860, maximised: false, slot: 0 };
const SETTLE_MS = 300;

const file = () => join(app.getPath("userData"), "window.json");

/** The open windows and their slots, in the order of their last use. */
const open = new Map<BrowserWindow, number>();
let isQuitting = false;

function readPlaces(): Place[] {
  try {
    const { others, ...last } = Places.parse(JSON.parse(readFileSync(file(), "utf8")));
    return [...others, last];
  } catch {
    return [FIRST];
  }
}

/** Drawn back onto a display if its own has gone or shrunk. */
function onDisplay({ x, y, ...place }: Place): Place {
  const area = screen.getDisplayMatching({
    x: x ?? 0,
    y: y ?? 0,
    width: place.width,
    height: place.height,
  }).workArea;
  const [width, height] = [Math.min(place.width, area.width), Math.min(place.height, area.height)];
  if (x === undefined || y === undefined) return { ...place, width, height };
  return {
    ...{ ...place, width, height },
    x: Math.max(area.x, Math.min(x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(y, area.y + area.height - height)),
  };
}

/** Those of the windows that were open, with the one that was used last at the end. */
export const lastPlaces = (): Place[] => readPlaces().map(onDisplay);

/** That of the window which was used last, with a slot of its own. */
export function newPlace(): Place {
  let slot = 0;
  while ([...open.values()].includes(slot)) slot++;
  return { ...onDisplay(readPlaces().at(-1) ?? FIRST), slot };
}

function save(): void {
  const others = [...open].map(([window, slot]) => ({
    ...window.getNormalBounds(),
    maximised: window.isMaximized(),
    slot,
  }));
  const last = others.pop();
  try {
    if (last && !isQuitting) writeFileSync(file(), JSON.stringify({ ...last, others }));
  } catch {
    // A full disk must not keep a window from closing.
  }
}

/** A quit closes one window after another, and all of them are to come back. */
export function keepPlacesThroughQuit(): void {
  app.once("before-quit", () => {
    save();
    isQuitting = true;
  });
}

export function rememberPlace(window: BrowserWindow, slot: number): void {
  let timer: NodeJS.Timeout | undefined;
  function saveOnceSettled() {
    clearTimeout(timer);
    timer = setTimeout(save, SETTLE_MS);
  }
  function noteUse() {
    open.delete(window);
    open.set(window, slot);
    saveOnceSettled();
  }
  noteUse();
  window.on("resize", saveOnceSettled).on("move", saveOnceSettled).on("focus", noteUse).on("close", save);
  window.on("closed", () => {
    open.delete(window);
    save();
  });
}
