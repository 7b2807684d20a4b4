import { formatDuration } from "../../protocol/format.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { Verdict } from "../../protocol/reclaiming.ts";
import type { Settings } from "../../protocol/settings.ts";
import { capOf, excessPtys, pressureOf } from "./pressure.ts";
import { type Candidate, whyNotOurs, whySpared } from "./spare.ts";

const HOUR_MS = 3600_000;

export type Conditions = {
  now: number;
  settings: Settings;
  memory: Memory | null;
  /** How long macOS has been at its warning level. */
  warningForMs: number;
  /** Why the reaper does not act on this machine at all. */
  paused: string | null;
};

const keep = (reason: string): Verdict => ({ action: "keep", reason });

/** Why the reaper may not take a session even under pressure. */
export function whyKept(
  session: Candidate,
  { now, settings }: Pick<Conditions, "now" | "settings">,
): string | null {
  const spared = whySpared(session, settings["reaper.scope"]);
  if (spared) return spared;
  if (session.lastActiveAt === null) return "Its last activity could not be read.";
  const idleMs = now - session.lastActiveAt;
  const leftMs = settings["reaper.graceHours"] * HOUR_MS - idleMs;
  return leftMs > 0
    ? `It has been idle for ${formatDuration(idleMs)}, and may sleep in ${formatDuration(leftMs)}.`
    : null;
}

export const longestIdleFirst = (a: Candidate, b: Candidate): number =>
  Number(Boolean(b.agent)) - Number(Boolean(a.agent)) || (a.lastActiveAt ?? 0) - (b.lastActiveAt ?? 0);

/** One pass: a verdict for each session. Agents go before plain shells, and the longest idle first. */
export function judgePass(sessions: Candidate[], conditions: Conditions): Map<Candidate, Verdict> {
  const { now, settings, memory, warningForMs, paused } = conditions;
  const pressure = pressureOf(memory, warningForMs, settings);
  const cap = capOf(memory, settings);
  const outside = sessions.filter(
    (session) => !session.onOpenCanvas && !whyNotOurs(session, settings["reaper.scope"]),
  ).length;
  const timeoutMs = (settings["reaper.idleTimeoutHours"] ?? Number.POSITIVE_INFINITY) * HOUR_MS;
  const left = {
    bytes: pressure?.shortfallBytes ?? 0,
    sessions: outside - cap,
    ptys: excessPtys(memory),
    batch: settings["reaper.batch"],
  };

  function needFor(session: Candidate, idleMs: number): string | null {
    if (pressure && left.bytes > 0) return pressure.reason;
    if (idleMs >= timeoutMs) return `The idle time-out is ${formatDuration(timeoutMs)}.`;
    if (session.onOpenCanvas) return null;
    if (left.sessions > 0) return `${outside} sessions run outside open projects, and the cap is ${cap}.`;
    return left.ptys > 0 ? "The system is running out of ptys." : null;
  }

  function judge(session: Candidate): Verdict {
    const kept = whyKept(session, conditions);
    if (kept) return keep(paused && !whySpared(session, settings["reaper.scope"]) ? paused : kept);
    if (paused) return keep(paused);
    const idleMs = now - (session.lastActiveAt ?? now);
    const idle = `It has been idle for ${formatDuration(idleMs)}.`;
    const need = needFor(session, idleMs);
    if (!need)
      return keep(
        `${idle} ${pressure ? "Others cover the shortfall." : "It will sleep when memory is short."}`,
      );
    if (left.batch <= 0) return keep(`${idle} It is next: a pass takes at most ${settings["reaper.batch"]}.`);
    left.batch--;
    left.ptys--;
    left.bytes -= session.memoryBytes ?? 0;
    if (!session.onOpenCanvas) left.sessions--;
    return { action: "sleep", reason: `${idle} ${need}` };
  }

  return new Map(sessions.toSorted(longestIdleFirst).map((session) => [session, judge(session)]));
}
