import { useSyncExternalStore } from "react";
import { formatDuration } from "../../protocol/format.ts";

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export const formatTime = (ms: number): string => TIME.format(ms);
export const formatMoment = (ms: number): string => MOMENT.format(ms);

export const formatAge = (ms: number): string => (ms < 60_000 ? "just now" : `${formatDuration(ms)} ago`);

const TICK_MS = 60_000;

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => {
    for (const tick of listeners) tick();
  }, TICK_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

/** A text that depends on the time. All share one timer, and only a text that changed is drawn again. */
export const useClock = <Text extends string | null>(describe: (nowMs: number) => Text): Text =>
  useSyncExternalStore(subscribe, () => describe(Date.now()));
