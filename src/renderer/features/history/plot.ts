import "uplot/dist/uPlot.min.css";
import uPlot from "uplot";
import { formatBytes } from "../../../protocol/format.ts";
import type { Points } from "../../../protocol/verdicts.ts";
import { peakOf, valuesAt } from "../../supervisor/points.ts";
import { formatMoment, formatTime } from "../../ui/time.ts";
import { token } from "../../window/appearance.ts";

export type Series = { label: string; points: Points };
export type Span = { since: number; until: number };

const HEIGHT = 230;
const DAY_MS = 24 * 3600_000;

/** Each line has a dash of its own, so that colour is never the only sign. */
export const STROKES = [
  { colour: "--accent", dash: [] },
  { colour: "--terminal-magenta", dash: [8, 3] },
  { colour: "--warning", dash: [2, 3] },
  { colour: "--success", dash: [10, 3, 2, 3] },
  { colour: "--terminal-blue", dash: [4, 4] },
];

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440, 2880].map(
  (minutes) => minutes * 60_000,
);
const BYTE_STEPS = Array.from({ length: 32 }, (_, power) => 2 ** (power + 10));

export function drawPlot(host: HTMLElement, series: Series[], { since, until }: Span): uPlot {
  const changes = series.flatMap(({ points }) => points.map(([at]) => at));
  // A line is drawn up to its next value, so one that ends needs a value just before its gap.
  const ends = series.flatMap(({ points }) =>
    points.flatMap(([at, bytes]) => (bytes === null ? at - 1 : [])),
  );
  const times = [...new Set([...changes, ...ends, until])].sort((one, other) => one - other);
  const axis = {
    stroke: token("--ink-muted"),
    font: `${token("--text-small")} ${token("--font")}`,
    grid: { stroke: token("--line"), width: 1 },
    ticks: { show: false },
  };
  const lines = series.map(({ label, points }, index): uPlot.Series => {
    const { colour = "--accent", dash = [] } = STROKES[index] ?? {};
    const peak = peakOf(points);
    return {
      label,
      stroke: token(colour),
      dash: dash.map((length) => length * devicePixelRatio),
      width: 2,
      paths: uPlot.paths.stepped?.({ align: 1 }),
      points: { show: false },
      value(_plot, bytes, _series, hovered) {
        if (hovered === null) return peak === null ? "–" : `peak ${formatBytes(peak)}`;
        return bytes === null ? "–" : formatBytes(bytes);
      },
    };
  });
  return new uPlot(
    {
      width: host.clientWidth,
      height: HEIGHT,
      ms: 1,
      padding: [26, until - since > DAY_MS ? 52 : 30, 0, 0],
      cursor: { y: false, drag: { x: false } },
      legend: { markers: { width: 0, fill: (_plot, index) => swatchOf(index - 1) } },
      scales: { x: { range: [since, until] }, y: { range: (_plot, _least, most) => [0, (most || 1) * 1.1] } },
      axes: [
        {
          ...axis,
          space: 130,
          size: 30,
          values: (_plot, ticks) => ticks.map(until - since > DAY_MS ? formatMoment : formatTime),
          incrs: TIME_STEPS,
        },
        { ...axis, size: 64, incrs: BYTE_STEPS, values: (_plot, ticks) => ticks.map(formatBytes) },
      ],
      series: [{ label: "Time", value: (_plot, at) => (at === null ? "–" : formatMoment(at)) }, ...lines],
    },
    [times, ...series.map(({ points }) => valuesAt(points, times))],
    host,
  );
}

/** A line's dash as a CSS background, for the legend. */
function swatchOf(index: number): string {
  const { colour = "--accent", dash = [] } = STROKES[index] ?? {};
  let reached = 0;
  const stops = dash.map((length, part) => {
    reached += length;
    return `${part % 2 ? "transparent" : `var(${colour})`} 0 ${reached}px`;
  });
  return stops.length === 0 ? `var(${colour})` : `repeating-linear-gradient(90deg, ${stops.join(", ")})`;
}
