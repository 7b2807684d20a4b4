import { formatBytes, sumOrNull } from "../../../protocol/format.ts";
import type { Memory } from "../../../protocol/memory.ts";
import { formatAge } from "../../ui/time.ts";

export type Usage = { text: string; fraction: number; level: "normal" | "high" | "critical" };

export function usageOf({
  totalBytes,
  availableBytes,
}: Pick<Memory, "totalBytes" | "availableBytes">): Usage {
  const usedBytes = Math.max(0, totalBytes - availableBytes);
  const fraction = usedBytes / totalBytes;
  const level = fraction >= 0.9 ? "critical" : fraction >= 0.75 ? "high" : "normal";
  return { text: `${formatBytes(usedBytes)} / ${formatBytes(totalBytes)}`, fraction, level };
}

/** Rows that were not measured make the total a lower bound, and never count as zero. */
export function describeTotal(rows: (number | null)[]): string {
  const measured = rows.filter((bytes) => bytes !== null);
  const bytes = sumOrNull(measured);
  if (bytes === null || measured.length === 0) return "Not measured";
  return measured.length < rows.length ? `At least ${formatBytes(bytes)}` : formatBytes(bytes);
}

export const describeAge = (readAt: number, nowMs: number): string => `read ${formatAge(nowMs - readAt)}`;

/** For within a sentence. */
export const describeTotalInline = (rows: (number | null)[]): string =>
  describeTotal(rows).replace(/^[AN]/, (first) => first.toLowerCase());

export const WITHHELD = "This machine’s memory is not available to a viewer of one project.";
