import type { SessionRef } from "../../protocol/names.ts";
import type { Points } from "../../protocol/verdicts.ts";

/** The points between two times. The one that held at the start is moved up to it. */
export function within(points: Points, since: number, until: number): Points {
  const held = points.findLast(([at]) => at <= since);
  const inside = points.filter(([at]) => at > since && at <= until);
  return held ? [[since, held[1]], ...inside] : inside;
}

export function peakOf(points: Points): number | null {
  const measured = points.flatMap(([, bytes]) => bytes ?? []);
  return measured.length === 0 ? null : measured.reduce((peak, bytes) => Math.max(peak, bytes));
}

/** What a series held at each of the ascending `times`. */
export function valuesAt(points: Points, times: number[]): (number | null)[] {
  let next = 0;
  return times.map((time) => {
    while ((points[next]?.[0] ?? Number.POSITIVE_INFINITY) <= time) next++;
    return points[next - 1]?.[1] ?? null;
  });
}

/** An SVG path of steps in a box, from zero to the peak. Where nothing was measured it has a gap. */
export function stepPath(points: Points, until: number, width: number, height: number): string {
  const since = points[0]?.[0] ?? until;
  const peak = peakOf(points) || 1;
  const x = (at: number) => ((width * (at - since)) / (until - since || 1)).toFixed(1);
  return points
    .map(([at, bytes], index) => {
      if (bytes === null) return "";
      const y = (height * (1 - bytes / peak)).toFixed(1);
      const joined = typeof points[index - 1]?.[1] === "number";
      return `${joined ? `V${y}` : `M${x(at)} ${y}`}H${x(points[index + 1]?.[0] ?? until)}`;
    })
    .join("");
}

/** A series runs on through a sleep, so it goes by its session's name and not by a run. */
export const seriesKeyOf = ({ socket, name }: Pick<SessionRef, "socket" | "name">): string =>
  `${socket}:${name}`;
