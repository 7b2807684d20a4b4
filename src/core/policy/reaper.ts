import { formatBytes, formatDuration } from "../../protocol/format.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Verdict } from "../../protocol/verdicts.ts";
import { memoryIn, type SessionView, type View } from "../sessions/view.ts";
import { isTended, LINGERING_MS, measuredBytes, ourSessions, sizeOf } from "./budget.ts";
import { capOf, excessPtys, pressureIn } from "./pressure.ts";
import { inSleepingOrder } from "./recency.ts";
import { whyNotOurs, whyResting, whySpared } from "./spare.ts";

export const THE_REAPER = "the reaper";

const HOUR_MS = 3600_000;
const USUAL_GRACE_MS = 6 * HOUR_MS;
/** How long an agent must have been idle where no grace is set, and memory is short. */
export const PRESSED_GRACE_MS = { machine: 60_000, budget: 10_000 };
/** Somebody who has looked away for no longer than this may still be reading. */
const ATTENDED_MS = 30_000;

const keep = (reason: string): Verdict => ({ action: "keep", reason });

/** Why the reaper does not act on that machine at all. */
export function whyPaused({
  machine,
  settings: { broken, values, overridden },
}: Pick<View, "machine" | "settings">): string | null {
  if (broken) return `The reaper is paused: ${broken}`;
  if (!isTended(machine, values))
    return `The reaper is not turned on for ${machine.label}: see reaper.machines.`;
  return values["reaper.enabled"]
    ? null
    : `The reaper is turned off by ${overridden["reaper.enabled"] ?? "reaper.enabled"}.`;
}

/** One that the user has set always holds. A plain shell gives back too little to be worth a shorter one. */
export function graceOf({ agent }: SessionView, settings: Settings, pressedMs: number | null): number {
  const hours = settings["reaper.graceHours"];
  return hours === null ? ((agent && pressedMs) ?? USUAL_GRACE_MS) : hours * HOUR_MS;
}

export const isAttended = ({ attendedAt }: SessionView, now: number): boolean =>
  attendedAt !== null && now - attendedAt < ATTENDED_MS;

/** Why nothing automatic may take a session. `pressedMs` is the grace of an agent, if memory is short. */
export function whyKept(
  session: SessionView,
  settings: Settings,
  now: number,
  pressedMs: number | null,
): string | null {
  const spared = whySpared(session, settings["reaper.scope"]);
  if (spared) return spared;
  const resting = whyResting(session, now);
  if (resting) return resting;
  if (session.lastActiveAt === null) return "Its last activity could not be read.";
  const idleMs = now - session.lastActiveAt;
  const leftMs = graceOf(session, settings, pressedMs) - idleMs;
  return leftMs > 0
    ? `It has been idle for ${formatDuration(idleMs)}, and may sleep in ${formatDuration(leftMs)}.`
    : null;
}

type Shortage = { bytes: number; reason: string; graceMs: number | null };

/** Of the machine, or of the budget. A pressure that lingers is given time to answer the last pass. */
function shortageIn(view: View, now: number): Shortage | null {
  const settings = view.settings.values;
  const [pressure, size] = [pressureIn(view, now), sizeOf(settings)];
  const overBytes = size === null ? 0 : measuredBytes(ourSessions(view)) - size;
  if (size !== null && overBytes > (pressure?.shortfallBytes ?? 0)) {
    const reason = `Sessions hold ${formatBytes(overBytes)} more than the budget of ${formatBytes(size)}.`;
    return { bytes: overBytes, reason, graceMs: PRESSED_GRACE_MS.budget };
  }
  if (!pressure) return null;
  const isAnswered =
    pressure.isLingering &&
    view.nodes.some(({ sleep }) => sleep?.by === THE_REAPER && now - sleep.at < LINGERING_MS);
  const graceMs = isAnswered || settings["budget.memory"] === "off" ? null : PRESSED_GRACE_MS.machine;
  return { bytes: pressure.shortfallBytes, reason: pressure.reason, graceMs };
}

/** One pass: a verdict for each session. */
export function judgePass(view: View, now: number): Map<SessionView, Verdict> {
  const {
    sessions,
    settings: { values: settings },
  } = view;
  const [memory, shortage, paused] = [memoryIn(view), shortageIn(view, now), whyPaused(view)];
  const cap = capOf(memory, settings);
  const outside = sessions.filter(
    (session) => !session.onOpenCanvas && !whyNotOurs(session, settings["reaper.scope"]),
  ).length;
  const timeoutMs = (settings["reaper.idleTimeoutHours"] ?? Number.POSITIVE_INFINITY) * HOUR_MS;
  const left = {
    bytes: shortage?.bytes ?? 0,
    sessions: outside - cap,
    ptys: excessPtys(memory),
    batch: settings["reaper.batch"],
  };

  const mayBePressed = settings["budget.memory"] !== "off";
  const graceMs = shortage ? shortage.graceMs : mayBePressed ? PRESSED_GRACE_MS.machine : null;
  const whyInUse = (session: SessionView) =>
    settings["reaper.graceHours"] === null && isAttended(session, now) ? "It was used a moment ago." : null;

  function needFor(session: SessionView, idleMs: number): string | null {
    if (shortage && left.bytes > 0) return shortage.reason;
    if (idleMs < graceOf(session, settings, null)) return null;
    if (idleMs >= timeoutMs) return `The idle time-out is ${formatDuration(timeoutMs)}.`;
    if (session.onOpenCanvas) return null;
    if (left.sessions > 0) return `${outside} sessions run outside open projects, and the cap is ${cap}.`;
    return left.ptys > 0 ? "The system is running out of ptys." : null;
  }

  function judge(session: SessionView): Verdict {
    const kept = whyKept(session, settings, now, graceMs) ?? whyInUse(session);
    if (kept) return keep(paused && !whySpared(session, settings["reaper.scope"]) ? paused : kept);
    if (paused) return keep(paused);
    const idleMs = now - (session.lastActiveAt ?? now);
    const idle = `It has been idle for ${formatDuration(idleMs)}.`;
    const need = needFor(session, idleMs);
    if (!need)
      return keep(
        `${idle} ${shortage ? "Others cover the shortfall." : "It will sleep when memory is short."}`,
      );
    if (left.batch <= 0) return keep(`${idle} It is next: a pass takes at most ${settings["reaper.batch"]}.`);
    left.batch--;
    left.ptys--;
    left.bytes -= session.memoryBytes ?? 0;
    if (!session.onOpenCanvas) left.sessions--;
    return { action: "sleep", reason: `${idle} ${need}` };
  }

  return new Map(inSleepingOrder(sessions, now).map((session) => [session, judge(session)]));
}

/** Whether a pass could take anything, if a process table then showed no reason against it. */
export function mayReap(view: View, now: number): boolean {
  const sessions = view.sessions.map((session) => ({ ...session, uninspected: null }));
  return [...judgePass({ ...view, sessions }, now).values()].some(({ action }) => action === "sleep");
}
