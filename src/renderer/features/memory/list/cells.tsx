import { ChevronDown, ChevronRight } from "lucide-react";
import { formatBytes, formatDuration } from "../../../../protocol/format.ts";
import type { Points } from "../../../../protocol/verdicts.ts";
import { peakOf, stepPath } from "../../../supervisor/points.ts";
import { Button } from "../../../ui/Button.tsx";

export function CpuCell({ percent }: { percent: number | null }) {
  return (
    <span
      className="cell cpu caption figure"
      title={percent === null ? "CPU not measured" : "CPU, where 100% is one core"}
    >
      {percent === null ? "–" : `${percent > 0 && percent < 1 ? "<1" : Math.round(percent)}% CPU`}
    </span>
  );
}

type TimeProps = { prefix: "idle" | "up"; since: number | null; now: number };

export function TimeCell({ prefix, since, now }: TimeProps) {
  return (
    <span
      className="cell time caption figure"
      title={since === null ? "Not measured" : new Date(since).toLocaleString()}
    >
      {since === null ? "–" : `${prefix} ${formatDuration(now - since)}`}
    </span>
  );
}

export const Chevron = ({ open }: { open: boolean }) =>
  open ? <ChevronDown className="muted" /> : <ChevronRight className="muted" />;

const WIDTH = 56;
const HEIGHT = 18;

type Props = { name: string; points: Points; now: number; onOpen(): void };

export function Sparkline({ name, points, now, onOpen }: Props) {
  const peak = peakOf(points);
  const span = formatDuration(now - (points[0]?.[0] ?? now));
  return (
    <Button
      className="sparkline"
      aria-label={`History of ${name}`}
      title={peak === null ? "No history was read" : `Its memory over ${span}, at most ${formatBytes(peak)}`}
      onClick={onOpen}
    >
      {peak === null ? (
        "–"
      ) : (
        <svg width={WIDTH} height={HEIGHT} aria-hidden="true">
          <path className="sparkline-zero" d={`M0 ${HEIGHT}H${WIDTH}`} />
          <path d={stepPath(points, now, WIDTH, HEIGHT)} />
        </svg>
      )}
    </Button>
  );
}
