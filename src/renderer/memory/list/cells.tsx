import { ChevronDown, ChevronRight, X } from "lucide-react";
import { formatDuration } from "../../../protocol/format.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { usePending } from "../../ui/use-pending.ts";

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

export function TimeCell({
  prefix,
  since,
  now,
}: {
  prefix: "idle" | "up";
  since: number | null;
  now: number;
}) {
  return (
    <span
      className="cell time figure"
      title={since === null ? "Not measured" : new Date(since).toLocaleString()}
    >
      {since === null ? "–" : `${prefix} ${formatDuration(now - since)}`}
    </span>
  );
}

export function EndButton({ label, onEnd }: { label: string; onEnd(): Promise<void> }) {
  const [ending, run] = usePending();
  return (
    <IconButton icon={X} className="destructive" label={label} busy={ending} onClick={() => run(onEnd)} />
  );
}

export const Chevron = ({ open }: { open: boolean }) => (open ? <ChevronDown /> : <ChevronRight />);
