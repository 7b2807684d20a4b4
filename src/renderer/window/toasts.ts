import { createStore } from "zustand";
import type { Report } from "../ui/Message.tsx";

const SUCCESS_SHOWN_MS = 6000;
const ACTION_SHOWN_MS = 20_000;
const MOST_AT_ONCE = 4;

type Toast = { id: number; report: Report };

export function createToasts(signal: AbortSignal) {
  const toasts = createStore<Toast[]>(() => []);
  const timers = new Map<number, ReturnType<typeof setTimeout>>();
  let nextId = 1;

  function dismiss(id: number): void {
    clearTimeout(timers.get(id));
    timers.delete(id);
    toasts.setState((all) => all.filter((toast) => toast.id !== id), true);
  }

  /** Good news leaves by itself. Anything else stays until it is dismissed. */
  function show(report: Report | null): void {
    if (!report) return;
    const id = nextId++;
    const differs = (toast: Toast) =>
      report.action || JSON.stringify(toast.report) !== JSON.stringify(report);
    toasts.setState((all) => [...all.filter(differs), { id, report }].slice(-MOST_AT_ONCE), true);
    if (report.tone === "success")
      timers.set(id, setTimeout(dismiss, report.action ? ACTION_SHOWN_MS : SUCCESS_SHOWN_MS, id));
  }

  signal.addEventListener("abort", () => [...timers.keys()].forEach(dismiss));
  return { ...toasts, show, dismiss };
}
