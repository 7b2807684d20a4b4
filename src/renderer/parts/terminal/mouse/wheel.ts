import type { History } from "../history/history.ts";
import { nearestCell, type Panes, paneAt } from "../panes.ts";
import type { Surface } from "../surface.ts";
import { reportOf } from "./reports.ts";

const GESTURE_GAP_MS = 250;
/** About as far as a program scrolls for one report. */
const ROWS_PER_REPORT = 3;

/** A pan that slides a terminal under the resting pointer is still a pan. */
const continuesPan = ({ timeStamp, clientX, clientY }: WheelEvent, last: WheelEvent | null) =>
  last?.clientX === clientX && last.clientY === clientY && timeStamp - last.timeStamp < GESTURE_GAP_MS;

/**
 * The wheel over a terminal scrolls its history, or goes to a program that has the mouse or the whole screen.
 * To zoom, to pan sideways or to go on with a pan, it is the canvas's.
 */
export function routeWheel(surface: Surface, { panes, history }: { panes: Panes; history: History }): void {
  const { scope, terminal, host, signal } = surface;
  let scrolledAt = Number.NEGATIVE_INFINITY;
  let unreported = 0;

  // Fingers that scroll through history stray sideways now and then.
  const beginsSideways = ({ timeStamp, shiftKey, deltaX, deltaY }: WheelEvent) =>
    shiftKey || (Math.abs(deltaX) > 2 * Math.abs(deltaY) && timeStamp - scrolledAt > GESTURE_GAP_MS);

  function rowsOf({ deltaY, deltaMode }: WheelEvent): number {
    if (deltaMode !== WheelEvent.DOM_DELTA_PIXEL)
      return deltaY * (deltaMode === WheelEvent.DOM_DELTA_PAGE ? terminal.rows : 1);
    return (deltaY * terminal.rows) / (host.querySelector<HTMLElement>(".xterm-screen")?.offsetHeight || 1);
  }

  /** One report for a notch of a wheel, and as many for a finger as its way is long. */
  function report(event: WheelEvent, rows: number) {
    unreported = Math.sign(unreported) === Math.sign(rows) ? unreported + rows : rows;
    if (Math.abs(unreported) < ROWS_PER_REPORT - 1) return;
    unreported = 0;
    terminal.input(reportOf(terminal, event), false);
  }

  function onWheel(event: WheelEvent) {
    event.preventDefault();
    event.stopPropagation();
    if (event.ctrlKey || continuesPan(event, scope.lastCanvasWheel()) || beginsSideways(event))
      return void host.parentElement?.dispatchEvent(new WheelEvent("wheel", event));
    scrolledAt = event.timeStamp;
    const rows = rowsOf(event);
    if (history.terminal) return history.scroll(rows);
    panes.use((shown) => {
      const pane = paneAt(shown, nearestCell(terminal, event));
      if (pane?.takesMouse || pane?.isFullScreen) report(event, rows);
      else if (pane) history.scroll(rows, pane);
    });
  }
  host.addEventListener("wheel", onWheel, { capture: true, passive: false, signal });
}
