import { formatBytes } from "../../protocol/format.ts";

export function MemoryFigure({ bytes }: { bytes: number | null }) {
  if (bytes === null) return <span className="figure muted">not measured</span>;
  return <span className="figure">{formatBytes(bytes)}</span>;
}
