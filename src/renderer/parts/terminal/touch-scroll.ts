import type { Surface } from "./surface.ts";

/** As far as tmux scrolls for one notch of the wheel, so that the text follows the finger. */
const ROWS_PER_NOTCH = 3;

/**
 * tmux owns history and scrolls it by the wheel, so a dragging finger is turned into notches. Touch events
 * would not do: they stay with the row that was touched, which the first scroll replaces.
 */
export function scrollByTouch({ terminal, host, signal }: Surface): void {
  let lastY: number | null = null;

  function onDown({ pointerType, isPrimary, clientY }: PointerEvent) {
    lastY = pointerType === "touch" && isPrimary ? clientY : null;
  }

  function onMove({ pointerId, pointerType, clientX, clientY }: PointerEvent) {
    if (lastY === null || pointerType !== "touch") return;
    const { top, bottom, height } = host.getBoundingClientRect();
    const notchPx = (ROWS_PER_NOTCH * height) / terminal.rows;
    const notches = Math.trunc((lastY - clientY) / notchPx);
    if (!Number.isFinite(notches) || notches === 0) return;
    lastY -= notches * notchPx;
    host.setPointerCapture(pointerId);
    const notch = {
      deltaY: Math.sign(notches),
      deltaMode: WheelEvent.DOM_DELTA_LINE,
      clientX,
      clientY: Math.min(Math.max(clientY, top), bottom),
      bubbles: true,
      cancelable: true,
    };
    for (let sent = 0; sent < Math.abs(notches); sent++)
      terminal.element?.dispatchEvent(new WheelEvent("wheel", notch));
  }

  host.addEventListener("pointerdown", onDown, { signal });
  host.addEventListener("pointermove", onMove, { signal });
}
