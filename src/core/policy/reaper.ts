import { formatDuration } from "../../protocol/format.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Verdict } from "../../protocol/verdicts.ts";
import { entriesNaming } from "../machine/link.ts";
import { memoryIn, type SessionView, type View } from "../sessions/view.ts";
import { capOf, excessPtys, pressureIn } from "./pressure.ts";
import { whyNotOurs, whyResting, whySpared } from "./spare.ts";

const HOUR_MS = 3600_000;

const keep = (reason: string): Verdict => ({ action: "keep", reason });

/** Why the reaper does not act on that machine at all. */
export function whyPaused({
  machine,
  settings: { broken, values, overridden },
}: Pick<View, "machine" | "settings">): string | null {
  if (broken) return `The reaper is paused: ${broken}`;
  if (!machine.can.bePolled && entriesNaming(machine, values["reaper.machines"]).length === 0)
    return `The reaper is not turned on for ${machine.label}: see reaper.machines.`;
  return values["reaper.enabled"]
    ? null
    : `The reaper is turned off by ${overridden["reaper.enabled"] ?? "reaper.enabled"}.`;
}

/** Why the reaper may not take a session even under pressure. */
export function whyKept(session: SessionView, settings: Settings, now: number): string | null {
  const spared = whySpared(session, settings["reaper.scope"]);
  if (spared) return spared;
  const resting = whyResting(session, now);
  if (resting) return resting;
  if (session.lastActiveAt === null) return "Its last activity could not be read.";
  const idleMs = now - session.lastActiveAt;
  const leftMs = settings["reaper.graceHours"] * HOUR_MS - idleMs;
  return leftMs > 0
    ? `It has been idle for ${formatDuration(idleMs)}, and may sleep in ${formatDuration(leftMs)}.`
    : null;
}

export const longestIdleFirst = (a: SessionView, b: SessionView): number =>
  Number(Boolean(b.agent)) - Number(Boolean(a.agent)) || (a.lastActiveAt ?? 0) - (b.lastActiveAt ?? 0);

/** One pass: a verdict for each session. Agents go before plain shells, and the longest idle first. */
export function judgePass(view: View, now: number): Map<SessionView, Verdict> {
  const {
    sessions,
    settings: { values: settings },
  } = view;
  const [memory, pressure, paused] = [memoryIn(view), pressureIn(view, now), whyPaused(view)];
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

  function needFor(session: SessionView, idleMs: number): string | null {
    if (pressure && left.bytes > 0) return pressure.reason;
    if (idleMs >= timeoutMs) return `The idle time-out is ${formatDuration(timeoutMs)}.`;
    if (session.onOpenCanvas) return null;
    if (left.sessions > 0) return `${outside} sessions run outside open projects, and the cap is ${cap}.`;
    return left.ptys > 0 ? "The system is running out of ptys." : null;
  }

  function judge(session: SessionView): Verdict {
    const kept = whyKept(session, settings, now);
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

/** Whether a pass could take anything, if a process table then showed no reason against it. */
export function mayReap(view: View, now: number): boolean {
  const sessions = view.sessions.map((session) => ({ ...session, uninspected: null }));
  return [...judgePass({ ...view, sessions }, now).values()].some(({ action }) => action === "sleep");
}
