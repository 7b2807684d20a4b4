import { plural } from "../../../protocol/format.ts";
import type { Report } from "../../ui/Message.tsx";
import type { Scope } from "../../window/scope.ts";
import type { Surface } from "./surface.ts";

/** Long enough for a selection to reach tmux over a slow link, and its text to come back. */
const AFTER_SELECTING_MS = 2000;
const LEAST_DRAG_PX = 4;
const BETWEEN_OFFERS_MS = 5000;
const SHOWN_LENGTH = 120;

/** Makes the function that says, once for each, whether the user has just selected something through tmux. */
export function watchSelecting({ host, signal }: Surface): () => boolean {
  let pressed: MouseEvent | null = null;
  let selectedAt: number | null = null;

  function onPress(event: MouseEvent) {
    // With Shift or Alt, xterm selects by itself and the other side has nothing to send.
    pressed = event.button === 0 && !event.shiftKey && !event.altKey ? event : null;
    if (pressed && event.detail > 1) selectedAt = performance.now();
  }
  function onRelease({ clientX, clientY }: MouseEvent) {
    if (pressed && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) >= LEAST_DRAG_PX)
      selectedAt = performance.now();
    pressed = null;
  }
  host.addEventListener("mousedown", onPress, { capture: true, signal });
  window.addEventListener("mouseup", onRelease, { capture: true, signal });

  return () => {
    const hasJust = selectedAt !== null && performance.now() - selectedAt < AFTER_SELECTING_MS;
    selectedAt = null;
    return hasJust;
  };
}

const lastOffers = new WeakMap<Scope, { at: number; action: Report["action"] }>();

/** A relay has one such toast at a time, so that it cannot push the others away. */
export function offerCopy(scope: Scope, text: string, copy: () => unknown): void {
  const [{ toasts }, last] = [scope, lastOffers.get(scope)];
  if (last && performance.now() - last.at < BETWEEN_OFFERS_MS) return;
  for (const { id, report } of toasts.getState())
    if (last && report.action === last.action) toasts.dismiss(id);
  const action = { label: "Copy", run: copy };
  lastOffers.set(scope, { at: performance.now(), action });
  const start = text.slice(0, SHOWN_LENGTH).replaceAll("\n", "⏎").replace(/\p{C}/gu, "�");
  toasts.show({
    tone: "quiet",
    title: `A program offers ${plural(text.length, "character")} for your clipboard`,
    details: [`“${start}${text.length > SHOWN_LENGTH ? "…" : ""}”`],
    action,
  });
}
