import type { Terminal } from "@xterm/xterm";
import type { Surface } from "./surface.ts";

type Point = { clientX: number; clientY: number };
type Locate = (point: Point, element: HTMLElement, ...rest: unknown[]) => unknown;
type Internals = { _core: { _mouseService: Record<"getCoords" | "getMouseReportCoords", Locate> } };

function unscaled({ clientX, clientY }: Point, element: HTMLElement): Point {
  const { left, top, width } = element.getBoundingClientRect();
  const scale = width / element.offsetWidth || 1;
  return { clientX: left + (clientX - left) / scale, clientY: top + (clientY - top) / scale };
}

/**
 * xterm divides distances on the screen by its unscaled cell size, so under the canvas's zoom it finds
 * the wrong cell. It has no public way to correct that; reports, selection and links all ask this service.
 */
export function correctMouseForZoom(terminal: Terminal): void {
  const service = (terminal as unknown as Internals)._core._mouseService;
  for (const method of ["getCoords", "getMouseReportCoords"] as const) {
    const locate = service[method].bind(service);
    service[method] = (point, element, ...rest) => locate(unscaled(point, element), element, ...rest);
  }
}

const GESTURE_GAP_MS = 250;

/** A pan that slides a terminal under the resting pointer is still a pan. */
const continuesPan = ({ timeStamp, clientX, clientY }: WheelEvent, last: WheelEvent | null) =>
  last?.clientX === clientX && last.clientY === clientY && timeStamp - last.timeStamp < GESTURE_GAP_MS;

/** The wheel over a terminal is the terminal's, except to zoom, to pan sideways, or to go on with a pan. */
export function shareWheelWithCanvas({ scope, host, signal }: Surface): void {
  let scrolledAt = Number.NEGATIVE_INFINITY;
  // Fingers that scroll through history stray sideways now and then.
  const beginsSideways = ({ timeStamp, shiftKey, deltaX, deltaY }: WheelEvent) =>
    shiftKey || (Math.abs(deltaX) > 2 * Math.abs(deltaY) && timeStamp - scrolledAt > GESTURE_GAP_MS);

  const divert = (event: WheelEvent) => {
    if (!event.ctrlKey && !continuesPan(event, scope.lastCanvasWheel()) && !beginsSideways(event)) {
      scrolledAt = event.timeStamp;
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    host.parentElement?.dispatchEvent(new WheelEvent("wheel", event));
  };
  host.addEventListener("wheel", divert, { capture: true, passive: false, signal });
  host.addEventListener("wheel", (event) => event.stopPropagation(), { passive: true, signal });
}
