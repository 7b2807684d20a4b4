import type { Surface } from "../surface.ts";

/**
 * Turns a dragging finger into a wheel that goes row by row. Touch events would not do: they stay with the row that
 * was touched, which the first scroll replaces.
 */
export function scrollByTouch({ terminal, host, signal }: Surface): void {
  let lastY: number | null = null;

  function onDown({ pointerType, isPrimary, clientY }: PointerEvent) {
    lastY = pointerType === "touch" && isPrimary ? clientY : null;
  }

  function onMove({ pointerId, pointerType, clientX, clientY }: PointerEvent) {
    const screen = host.querySelector(".xterm-screen");
    if (lastY === null || pointerType !== "touch" || !screen) return;
    const rowPx = screen.getBoundingClientRect().height / terminal.rows;
    const rows = Math.trunc((lastY - clientY) / rowPx);
    if (!Number.isFinite(rows) || rows === 0) return;
    lastY -= rows * rowPx;
    host.setPointerCapture(pointerId);
    const row = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY };
    for (let sent = 0; sent < Math.abs(rows); sent++) screen.dispatchEvent(new WheelEvent("wheel", row));
  }

  host.addEventListener("pointerdown", onDown, { signal });
  host.addEventListener("pointermove", onMove, { signal });
}
