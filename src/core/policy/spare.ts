import type { Turn } from "../../protocol/agents.ts";
import { formatDuration } from "../../protocol/format.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { SessionView } from "../sessions/view.ts";

export type Scope = Settings["reaper.scope"];

const TURNS: Record<Turn, string | null> = {
  working: "Its agent is working.",
  "needs-you": "Its agent needs you.",
  unknown: "What its agent is doing is unknown.",
  idle: null,
};

const PROMPT_COMING = "A prompt is waiting for its agent.";

export function whyNotOurs({ claim }: Pick<SessionView, "claim">, scope: Scope): string | null {
  if (claim === "other-app") return "It belongs to another app or profile.";
  if (claim === "unknown") return "It may belong to another app.";
  return claim === "orphan" && scope !== "all" ? "It is an orphan, which is not ours." : null;
}

/** What ends by itself in time: a turn, or a job. */
export function whyBusy({ agent, job, work, isPromptComing }: SessionView): string | null {
  return (
    (agent && (TURNS[agent.turn] ?? (agent.pending && `Its agent has ${agent.pending}.`))) ||
    job ||
    work ||
    (agent && isPromptComing ? PROMPT_COMING : null)
  );
}

/** All that a sleep would lose, the gravest first. A person who asks for one is told this, and may force it. */
export function lossesOf({ uninspected, agent, job, work, isPromptComing }: SessionView): string[] {
  const ofTurn = [
    agent && TURNS[agent.turn],
    agent?.pending && `Its agent has ${agent.pending}.`,
    job || work,
    agent && isPromptComing && PROMPT_COMING,
  ];
  const draft = agent?.typedSinceTurn && "Its agent was typed into since its last turn.";
  // An agent that never tells its turn is better explained by why it cannot be resumed.
  const losses =
    agent?.turn === "unknown"
      ? [agent.unresumable, ...ofTurn, draft]
      : [...ofTurn, draft, agent?.unresumable];
  return [uninspected && `It could not be inspected. ${uninspected}`, ...losses].flatMap(
    (loss) => loss || [],
  );
}

export const whyLossy = (session: SessionView): string | null => lossesOf(session)[0] ?? null;

/** The spare list: every reason for which nothing automatic takes a session. */
export function whySpared(session: SessionView, scope: Scope): string | null {
  return (
    whyNotOurs(session, scope) ??
    (session.pinned ? "It is pinned." : session.watched ? "It is being watched." : whyLossy(session)) ??
    (session.isInTurn ? TURNS.working : null)
  );
}

const FIRST_REST_MS = 5 * 60_000;
const LONGEST_REST_MS = 6 * 3600_000;

/** Nothing automatic tries a sleep again soon after it has failed, and each further failure doubles the wait. */
export function whyResting({ failure }: SessionView, now: number): string | null {
  if (!failure) return null;
  const leftMs = failure.at + Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (failure.count - 1)) - now;
  return leftMs > 0
    ? `Its last sleep failed, and is tried again in ${formatDuration(leftMs)}. ${failure.reason}`
    : null;
}
