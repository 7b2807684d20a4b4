import { formatAge, formatMoment, useClock } from "../../ui/time.ts";

export const describeAge = (readAt: number, nowMs: number): string => `read ${formatAge(nowMs - readAt)}`;

/** An SSH machine is never polled, so its figures can be of any age. */
export function ReadingAge({ readAt }: { readAt: number }) {
  const age = useClock((nowMs) => describeAge(readAt, nowMs));
  return (
    <span className="figure" title={formatMoment(readAt)}>
      {age}
    </span>
  );
}
