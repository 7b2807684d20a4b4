import { formatBytes } from "../../protocol/format.ts";
import type { FreeStep } from "../../protocol/reclaiming.ts";

export const bytesOf = (steps: FreeStep[]): number => steps.reduce((sum, { bytes }) => sum + bytes, 0);

/** Null when sleeping alone reaches the amount. Strays are not safe, so they never count towards it. */
export function describeShortfall(steps: FreeStep[], wantedBytes: number): string | null {
  const safeBytes = bytesOf(steps.filter(({ action }) => action === "sleep"));
  if (safeBytes >= wantedBytes) return null;
  return safeBytes === 0
    ? "Nothing can be freed safely: no agent is idle, unwatched and resumable."
    : `Only ${formatBytes(safeBytes)} of ${formatBytes(wantedBytes)} can be freed safely.`;
}

export const stepKey = (step: FreeStep): string =>
  step.action === "sleep" ? step.session.life : `${step.name}/${step.processes[0]?.pid}`;
