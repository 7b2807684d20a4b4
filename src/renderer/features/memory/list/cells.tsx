import { ChevronDown, ChevronRight } from "lucide-react";
import { formatDuration } from "../../../../protocol/format.ts";

export function CpuCell({ percent }: { percent: number | null }) {
  return (
    <span
      className="cell cpu figure"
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
      className="cell time figure"
      title={since === null ? "Not measured" : new Date(since).toLocaleString()}
    >
      {since === null ? "–" : `${prefix} ${formatDuration(now - since)}`}
    </span>
  );
}

export const Chevron = ({ open }: { open: boolean }) => (open ? <ChevronDown /> : <ChevronRight />);
