import { formatBytes, plural, sumOrNull } from "./format.ts";
import type { Receipt } from "./sessions.ts";
import type { FreeStep } from "./verdicts.ts";

export const mergeReceipts = (receipts: Receipt[]): Receipt => ({
  ended: receipts.flatMap((receipt) => receipt.ended),
  endedProcesses: receipts.flatMap((receipt) => receipt.endedProcesses),
  freedBytes: sumOrNull(receipts.map((receipt) => receipt.freedBytes)),
  survivors: receipts.flatMap((receipt) => receipt.survivors),
  warnings: [...new Set(receipts.flatMap((receipt) => receipt.warnings))],
});

/** The part of a receipt that every surface words alike: "3 processes, 412 MB given back". */
export function describeGain({ endedProcesses, survivors, freedBytes }: Receipt): string {
  if (freedBytes === null) return "the memory given back could not be measured";
  if (endedProcesses.length + survivors.length === 0) return "nothing was running";
  return `${plural(endedProcesses.length, "process", "processes")}, ${formatBytes(freedBytes)} given back`;
}

export const bytesOf = (steps: FreeStep[]): number => steps.reduce((sum, { bytes }) => sum + bytes, 0);
