import { formatDuration } from "../../protocol/format.ts";

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const formatMoment = (ms: number): string => MOMENT.format(ms);

export const formatAge = (ms: number): string => (ms < 60_000 ? "just now" : `${formatDuration(ms)} ago`);
