import { create } from "zustand";
import type { Report } from "./Message.tsx";

const SUCCESS_SHOWN_MS = 6000;
const MOST_AT_ONCE = 4;

type Toast = { id: number; report: Report };

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

let nextId = 1;

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

/** Good news leaves by itself. Anything else stays until it is dismissed. */
export function showToast(report: Report): void {
  const id = nextId++;
  const differs = (toast: Toast) => JSON.stringify(toast.report) !== JSON.stringify(report);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(differs), { id, report }].slice(-MOST_AT_ONCE),
  }));
  if (report.tone === "success") setTimeout(() => dismissToast(id), SUCCESS_SHOWN_MS);
}
