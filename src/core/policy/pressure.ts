import { formatBytes } from "../../protocol/format.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { Settings } from "../../protocol/settings.ts";
import { isKernelWarning, KERNEL_PRESSURE } from "../machine/snapshot.ts";
import { memoryIn, type View } from "../sessions/view.ts";

const MB = 1024 ** 2;
const LASTING_WARNING_MS = 5 * 60_000;
const TYPICAL_SESSION_BYTES = 491 * MB;

/** One that `isLingering` names no amount, and is still read for a while after its cause has gone. */
export type Pressure = { shortfallBytes: number; reason: string; isLingering?: true };

/** A kernel that has a level of its own, as that of macOS does, keeps memory full by design. Only the level counts. */
const hasKernelLevel = (memory: Memory) => memory.kernelPressure !== undefined;

/** A tenth of the memory and at least 1 GB, but never more than a quarter, or a small limit would always be short. */
const marginBytes = (totalBytes: number) => Math.max(Math.min(1024 * MB, totalBytes / 4), totalBytes / 10);

/** The memory that should stay available. */
function reserveBytes({ totalBytes }: Memory, settings: Settings): number {
  const configured = settings["reaper.minAvailableMb"];
  return configured === null ? marginBytes(totalBytes) : configured * MB;
}

const isSwapLow = ({ swap }: Memory, settings: Settings): boolean =>
  swap !== null &&
  swap.totalBytes > 0 &&
  100 * (1 - swap.usedBytes / swap.totalBytes) <= settings["reaper.swapFreePercent"];

const isStalling = ({ stallPercent = 0 }: Memory, settings: Settings): boolean =>
  stallPercent >= settings["reaper.psiFullAvg60"];

/** No reading is no pressure. Where the kernel names no amount, one pass aims at the size of the reserve. */
export function pressureOf(memory: Memory | null, warningForMs: number, settings: Settings): Pressure | null {
  if (!memory) return null;
  const { totalBytes, availableBytes, stallPercent, kernelPressure } = memory;
  const lingering = (reason: string): Pressure => ({
    shortfallBytes: marginBytes(totalBytes),
    reason,
    isLingering: true,
  });
  if (hasKernelLevel(memory)) {
    if (kernelPressure === KERNEL_PRESSURE.critical) return lingering("Memory pressure is critical.");
    const lasted = isKernelWarning(memory) && warningForMs >= LASTING_WARNING_MS;
    return lasted ? lingering("Memory pressure has been high for 5 minutes.") : null;
  }

  const reserve = reserveBytes(memory, settings);
  if (availableBytes < reserve) {
    const reason = `Only ${formatBytes(availableBytes)} is available, less than ${formatBytes(reserve)}.`;
    return { shortfallBytes: reserve - availableBytes, reason };
  }
  if (isSwapLow(memory, settings) && availableBytes <= totalBytes / 4) {
    return { shortfallBytes: Math.max(1, totalBytes / 4 - availableBytes), reason: "Swap is nearly full." };
  }
  return isStalling(memory, settings)
    ? lingering(`The machine stalls on memory ${stallPercent}% of the time.`)
    : null;
}

export const pressureIn = (view: View, now: number): Pressure | null =>
  pressureOf(memoryIn(view), now - (view.warningSince ?? now), view.settings.values);

/** How many sessions may run outside open projects: a quarter of the memory's worth. */
export function capOf(memory: Memory | null, settings: Settings): number {
  const fitting =
    memory && !hasKernelLevel(memory) ? Math.floor(memory.totalBytes / 4 / TYPICAL_SESSION_BYTES) : 48;
  return settings["reaper.maxDetached"] ?? Math.min(48, Math.max(8, fitting));
}

/** How many ptys are in use beyond nine tenths of the system's limit. */
export const excessPtys = (memory: Memory | null): number =>
  memory?.ptys ? Math.max(0, memory.ptys.used - Math.floor(memory.ptys.limit * 0.9)) : 0;

/** How much more can be used before that is pressure. Null without a reading, or where only a kernel's level counts. */
export function roomIn(memory: Memory | null, settings: Settings): number | null {
  if (!memory || hasKernelLevel(memory)) return null;
  const forSwap = isSwapLow(memory, settings) ? memory.totalBytes / 4 : 0;
  return memory.availableBytes - Math.max(reserveBytes(memory, settings), forSwap);
}

/** It should be given no more, although no figure says by how much it is short. */
export const isStrained = (memory: Memory | null, settings: Settings): boolean =>
  memory !== null && (hasKernelLevel(memory) ? isKernelWarning(memory) : isStalling(memory, settings));
