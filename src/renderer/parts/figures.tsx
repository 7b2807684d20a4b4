import type { ChangeSize } from "../../protocol/changes.ts";
import { formatBytes, formatTokens, plural } from "../../protocol/format.ts";
import type { Tokens } from "../../protocol/tokens.ts";

export function MemoryFigure({ bytes }: { bytes: number | null }) {
  if (bytes === null) return <span className="figure muted">not measured</span>;
  return <span className="figure">{formatBytes(bytes)}</span>;
}

export function TokenFigure({ tokens }: { tokens: Tokens | null }) {
  if (!tokens) return null;
  const { input, cached, output } = tokens;
  return (
    <span className="figure caption" title={`${input} in, ${cached} from a cache, ${output} out`}>
      {formatTokens(tokens)} tokens
    </span>
  );
}

export function ChangeFigure({ size }: { size: ChangeSize | null }) {
  if (!size?.files) return null;
  const { files, added, removed } = size;
  return (
    <span className="figure" title={plural(files, "file")}>
      <span style={{ color: "var(--success)" }}>+{added}</span>{" "}
      <span style={{ color: "var(--failure)" }}>−{removed}</span>
    </span>
  );
}

const STEP_PX = 14;
const DEEPEST_SHOWN = 8;

/** Capped, so that a long chain of processes still has room for its commands. */
export const indentOf = (depth: number): number => Math.min(depth, DEEPEST_SHOWN) * STEP_PX;

export const joinFacts = (...facts: (string | false | null | undefined)[]): string =>
  facts.filter(Boolean).join(" · ");
