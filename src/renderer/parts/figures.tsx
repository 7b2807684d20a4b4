import { formatBytes } from "../../protocol/format.ts";

export function MemoryFigure({ bytes }: { bytes: number | null }) {
  if (bytes === null) return <span className="figure muted">not measured</span>;
  return <span className="figure">{formatBytes(bytes)}</span>;
}

const STEP_PX = 14;
const DEEPEST_SHOWN = 8;

/** Capped, so that a long chain of processes still has room for its commands. */
export const indentOf = (depth: number): number => Math.min(depth, DEEPEST_SHOWN) * STEP_PX;

export const joinFacts = (...facts: (string | false | null | undefined)[]): string =>
  facts.filter(Boolean).join(" · ");
