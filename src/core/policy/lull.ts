import type { Memory } from "../../protocol/memory.ts";
import type { Settings } from "../../protocol/settings.ts";
import { sizeOf } from "./budget.ts";
import { excessPtys, isStrained, pressureOf } from "./pressure.ts";
import { slowestAlarming } from "./runaway.ts";

export const LONGEST_LULL_MS = 5 * 60_000;
/** How many times as long as nothing had happened before a sample, the next may wait. */
const BACK_OFF = 4;
/** Others free memory while a session takes it, so the machine's figure may show only a part of a growth. */
const SHOWN_SHARE = 0.5;

/** One reading of the machine's memory. */
type Glance = { at: number; memory: Memory | null };

/** What has been seen since the watch's last sample. */
export type Lull = {
  /** When anything last happened. */
  movedAt: number;
  sampledAt: number;
  /** What our sessions held in that sample. Null if that is not known. */
  heldBytes: number | null;
  /** All that the machine's use has risen by since, without what it has fallen by. */
  grownBytes: number;
  last: Glance;
};

/** What is swapped or compressed counts, or a growth would seem to stop just when memory runs out. */
const demandOf = ({ totalBytes, availableBytes, swap, compressedAwayBytes = 0 }: Memory): number =>
  totalBytes - availableBytes + (swap?.usedBytes ?? 0) + compressedAwayBytes;

/**
 * Whether the watch may leave out a sample, although it knows only the machine's memory. It may while that is ample, and
 * grows too slowly to alarm the runaway guard or to fill the budget.
 */
export function judgeLull(before: Lull, glance: Glance, settings: Settings): { lull: Lull; isDue: boolean } {
  const [{ at, memory }, { last, heldBytes, sampledAt, movedAt }] = [glance, before];
  const moved = { lull: { ...before, last: glance, movedAt: at }, isDue: true };
  if (!memory || !last.memory || at < last.at) return moved;
  if (pressureOf(memory, 0, settings) || isStrained(memory, settings) || excessPtys(memory) > 0) return moved;

  const risenBytes = Math.max(0, demandOf(memory) - demandOf(last.memory));
  const [grownBytes, size] = [before.grownBytes + risenBytes, sizeOf(settings)];
  const mayRunAway =
    risenBytes / SHOWN_SHARE >= (slowestAlarming(memory.availableBytes) * (at - last.at)) / 1000;
  const mayOverspend = size !== null && (heldBytes ?? 0) + grownBytes / SHOWN_SHARE > size;
  return {
    lull: { ...before, last: glance, grownBytes },
    isDue:
      mayRunAway ||
      mayOverspend ||
      at - sampledAt >= Math.min(LONGEST_LULL_MS, BACK_OFF * (sampledAt - movedAt)),
  };
}
