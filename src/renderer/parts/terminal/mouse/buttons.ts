import type { ShownPane } from "../../../../protocol/terminals.ts";
import { onMac } from "../../../ui/platform.ts";
import { copySelection, copyText } from "../clipboard.ts";
import type { History } from "../history/history.ts";
import { cellAt, clipSelection, nearestCell, type Panes, paneAt } from "../panes.ts";
import type { Surface } from "../surface.ts";
import { setSelecting } from "../xterm-internals.ts";
import { keepMouseModes, reportOf } from "./reports.ts";

const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];

type Route = (event: MouseEvent) => void;
type Parts = { panes: Panes; history: History; onProgramSelects(): void };

/** A press and what follows it go to the pane's program if that wants the mouse. Otherwise they select. */
export function routeButtons(surface: Surface, { panes, history, onProgramSelects }: Parts): void {
  const { scope, terminal, host, nodeId, signal } = surface;
  const wantsMotion = keepMouseModes(terminal);
  const hasAgent = () => Boolean(scope.supervisor.statuses.getState().byNode.get(nodeId)?.agent);
  let lastReport = "";
  let onlyFocuses = false;

  function report(event: MouseEvent) {
    const text = reportOf(terminal, event);
    if (text !== lastReport || event.type !== "mousemove") terminal.input(text, false);
    lastReport = text;
  }

  function toProgram(press: MouseEvent): Route {
    setSelecting(terminal, false);
    const from = nearestCell(terminal, press);
    return (event) => {
      report(event);
      if (event.type !== "mouseup") return;
      // The page would paste.
      if (event.button === MIDDLE) event.preventDefault();
      const { x, y } = nearestCell(terminal, event);
      if (event.button === LEFT && (press.detail > 1 || x !== from.x || y !== from.y)) onProgramSelects();
      panes.forget();
    };
  }

  function toSelection(press: MouseEvent, pane: ShownPane | undefined): Route {
    if (press.button !== LEFT) return () => {};
    return (event) => {
      if (event.type === "mouseup") {
        if (history.terminal || !pane || pane.width === terminal.cols)
          copySelection(scope, history.terminal ?? terminal);
        else copyText(scope, clipSelection(terminal, pane));
        history.drag(null);
        return;
      }
      history.drag(event);
      if (!pane || history.terminal) return;
      const { y } = cellAt(terminal, event);
      // Across rows, xterm would also select what a pane beside this one shows.
      const leavesRow = pane.width < terminal.cols && y !== cellAt(terminal, press).y;
      const goesBack = y < pane.top && pane.historyLines > 0 && !pane.isFullScreen;
      if (leavesRow || goesBack) history.open(pane);
    };
  }

  function routeOf(press: MouseEvent, isForced: boolean, shown: ShownPane[]): Route {
    const pane = paneAt(shown, nearestCell(terminal, press));
    // On the line between two panes, tmux resizes them.
    if (!isForced && shown.length > 0 && (!pane || pane.takesMouse)) return toProgram(press);
    if (pane && !pane.isActive && !pane.takesMouse) {
      for (const type of ["mousedown", "mouseup"])
        report(new MouseEvent(type, { clientX: press.clientX, clientY: press.clientY }));
      panes.forget();
    }
    return toSelection(press, pane);
  }

  function onPress(press: MouseEvent) {
    if (press.button > RIGHT) return;
    // An agent takes a click on an option for an answer, so one that only gives it the keyboard is kept from it.
    if (press.detail < 2) onlyFocuses = hasAgent() && !host.contains(document.activeElement);
    const isHeld = onMac ? press.altKey : press.shiftKey;
    const isForced = isHeld || onlyFocuses;
    const waiting = [press];
    let route: Route | null = null;
    let isSettled = false;
    const settle = (chosen: Route) => {
      if (isSettled) return;
      [route, isSettled] = [chosen, true];
      for (const event of waiting) chosen(event);
    };

    if (history.contains(press.target)) settle(toSelection(press, undefined));
    else {
      if (press.button === LEFT) history.close();
      // With Shift, xterm extends a selection, and begins one only where selecting is off.
      setSelecting(terminal, !isHeld || terminal.hasSelection());
      panes.use((shown) => isSettled || settle(routeOf(press, isForced, shown)));
    }

    const gesture = new AbortController();
    function follow(event: MouseEvent) {
      if (event.type === "mouseup") gesture.abort();
      if (route) return route(event);
      waiting.push(event);
      // A click does no harm where no program wants it, and the keys that follow it must not come first.
      const isClick = event.type === "mouseup" && press.detail < 2 && !terminal.hasSelection();
      if (isClick)
        settle((each) => press.button === LEFT && !isForced && each.type !== "mousemove" && report(each));
    }
    for (const type of ["mousemove", "mouseup"] as const)
      window.addEventListener(type, follow, {
        capture: true,
        signal: AbortSignal.any([signal, gesture.signal]),
      });
  }

  function onHover(move: MouseEvent) {
    if (move.buttons) return;
    // So that a press seldom has to wait for the answer.
    panes.use();
    if (wantsMotion() && !history.terminal) report(move);
  }

  host.addEventListener("mousedown", onPress, { capture: true, signal });
  // The canvas would pan, and keep the page from pasting the primary selection.
  if (!onMac)
    host.addEventListener("mousedown", (press) => press.button === MIDDLE && press.stopPropagation(), {
      signal,
    });
  host.addEventListener("mousemove", onHover, { signal });
}
