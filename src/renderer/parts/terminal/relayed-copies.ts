import { plural } from "../../../protocol/format.ts";
import type { Report } from "../../ui/Message.tsx";
import type { Scope } from "../../window/scope.ts";

/** Long enough for a selection to reach its program over a slow link, and its text to come back. */
const AFTER_SELECTING_MS = 2000;
const BETWEEN_OFFERS_MS = 5000;
const SHOWN_LENGTH = 120;

/** A program that has the mouse may copy by itself. Each selection of the user's there allows that once. */
export function createCopyPermit() {
  let selectedAt: number | null = null;
  return {
    grant(): void {
      selectedAt = performance.now();
    },
    use(): boolean {
      const hasJust = selectedAt !== null && performance.now() - selectedAt < AFTER_SELECTING_MS;
      selectedAt = null;
      return hasJust;
    },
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
