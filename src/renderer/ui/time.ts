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
