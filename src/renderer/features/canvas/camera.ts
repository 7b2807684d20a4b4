import type { Frame, Viewport } from "../../../protocol/workspace.ts";

export type Size = { width: number; height: number };

export const NODE_SIZE = {
  initial: { width: 720, height: 440 },
  least: { width: 280, height: 180 },
  most: { width: 6000, height: 6000 },
};

export const MIN_ZOOM = 0.05;
export const MAX_ZOOM = 2;
/** Further out, text is a blur, and attaching the hundreds of terminals that fit would stall the window. */
export const TERMINAL_ZOOM = 0.4;
/** Further out, a card has no room for its last lines. */
const CARD_ZOOM = 0.17;
const READABLE_ZOOM = 0.6;

/** The bottom margin is the strip that the pill and the canvas controls sit in. */
const MARGIN = { side: 24, top: 24, bottom: 64 };

export const MINIMAP_SIZE = { width: 168, height: 104 };
/** What the minimap and its margins take of the bottom right corner. */
const MINIMAP_CORNER = { width: MINIMAP_SIZE.width + 24, height: MINIMAP_SIZE.height + 68 };

const clearArea = ({ width, height }: Size): Frame => ({
  x: MARGIN.side,
  y: MARGIN.top,
  width: Math.max(1, width - 2 * MARGIN.side),
  height: Math.max(1, height - MARGIN.top - MARGIN.bottom),
});

export const onScreen = (frame: Frame, { x, y, zoom }: Viewport): Frame => ({
  x: frame.x * zoom + x,
  y: frame.y * zoom + y,
  width: frame.width * zoom,
  height: frame.height * zoom,
});

export function boundsOf(frames: Frame[]): Frame {
  const x = Math.min(...frames.map((frame) => frame.x));
  const y = Math.min(...frames.map((frame) => frame.y));
  const right = Math.max(...frames.map((frame) => frame.x + frame.width));
  const bottom = Math.max(...frames.map((frame) => frame.y + frame.height));
  return { x, y, width: right - x, height: bottom - y };
}

/** Centres one or more frames clear of the pill, never enlarged. What cannot fit overflows at the top. */
export function fitting(frames: Frame[], size: Size): Viewport {
  const area = clearArea(size);
  const bounds = boundsOf(frames);
  const zoom = Math.max(MIN_ZOOM, Math.min(1, area.width / bounds.width, area.height / bounds.height));
  const spareHeight = area.height - bounds.height * zoom;
  return {
    x: Math.round(area.x + (area.width - bounds.width * zoom) / 2 - bounds.x * zoom),
    y: Math.round(area.y + Math.min(spareHeight, spareHeight / 2) - bounds.y * zoom),
    zoom,
  };
}

/** The first sight of a canvas: all of it if that can be read, and otherwise its first node. */
export function opening(frames: Frame[], size: Size): Viewport {
  const whole = fitting(frames, size);
  return whole.zoom >= READABLE_ZOOM ? whole : fitting(frames.slice(0, 1), size);
}

/** The least movement that shows a frame whole, readable, clear of the pill, and of the minimap if it can be. */
export function revealing(frame: Frame, viewport: Viewport, size: Size): Viewport {
  const whole = showingWhole(frame, viewport, size);
  const { x, y, width, height } = onScreen(frame, whole);
  const left = Math.ceil(x + width - (size.width - MINIMAP_CORNER.width));
  const up = Math.ceil(y + height - (size.height - MINIMAP_CORNER.height));
  if (left <= 0 || up <= 0) return whole;
  if (up <= y - MARGIN.top) return { ...whole, y: whole.y - up };
  return left <= x - MARGIN.side ? { ...whole, x: whole.x - left } : whole;
}

function showingWhole(frame: Frame, viewport: Viewport, size: Size): Viewport {
  const area = clearArea(size);
  const shown = onScreen(frame, viewport);
  if (viewport.zoom < READABLE_ZOOM || shown.width > area.width || shown.height > area.height) {
    return fitting([frame], size);
  }
  const shift = (start: number, length: number, areaStart: number, areaLength: number) =>
    Math.max(areaStart, Math.min(start, areaStart + areaLength - length)) - start;
  return {
    x: Math.round(viewport.x + shift(shown.x, shown.width, area.x, area.width)),
    y: Math.round(viewport.y + shift(shown.y, shown.height, area.y, area.height)),
    zoom: viewport.zoom,
  };
}

export function isInView(frame: Frame, viewport: Viewport, size: Size): boolean {
  const { x, y, width, height } = onScreen(frame, viewport);
  return x < size.width && y < size.height && x + width > 0 && y + height > 0;
}

export function isWhollyInView(frame: Frame, viewport: Viewport, size: Size): boolean {
  const { x, y, width, height } = onScreen(frame, viewport);
  return x >= 0 && y >= 0 && x + width <= size.width && y + height <= size.height;
}

/** How much of a node is worth drawing. */
export function detailOf(
  frame: Frame,
  viewport: Viewport,
  size: Size,
): "none" | "title" | "card" | "terminal" {
  if (!isInView(frame, viewport, size)) return "none";
  if (viewport.zoom >= TERMINAL_ZOOM) return "terminal";
  return viewport.zoom >= CARD_ZOOM ? "card" : "title";
}
