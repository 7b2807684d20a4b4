import { Bell, CircleDashed, Hand, Moon, Terminal } from "lucide-react";
import type { Turn } from "../../protocol/agents.ts";
import type { Session } from "../../protocol/sessions.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Status } from "../supervisor/status.ts";
import "./marks.css";

export const TURN_NAMES: Record<Turn, string> = {
  working: "working",
  "needs-you": "needs you",
  idle: "idle",
  unknown: "turn unknown",
};

const SHAPES = {
  working: <span className="dot" />,
  "needs-you": <Hand />,
  idle: <span className="dot hollow" />,
  unknown: <CircleDashed />,
};

/** Each turn has a shape of its own, so that colour is never the only sign. */
export function TurnMark({ turn }: { turn: Turn }) {
  return (
    <span className="mark" data-turn={turn} aria-hidden>
      {SHAPES[turn]}
    </span>
  );
}

export function AgentTurn({ agent, turn }: Pick<Session, "agent" | "turn">) {
  if (!agent) return null;
  const known = turn ?? "unknown";
  return (
    <span className="agent-turn">
      <span className="agent-label truncate">{agent.label}</span>{" "}
      <span className="chip turn" data-turn={known}>
        <TurnMark turn={known} />
        {TURN_NAMES[known]}
      </span>
    </span>
  );
}

export function StatusMark({ status }: { status: Status | undefined }) {
  if (status?.turn && !status.asleep) return <TurnMark turn={status.turn} />;
  return (
    <span className="mark" aria-hidden>
      {status?.asleep ? <Moon /> : <Terminal />}
    </span>
  );
}

export function UnreadMark({ unread }: Pick<SessionStatus, "unread">) {
  if (!unread) return null;
  const label = unread.kind === "finished" ? "Unread: finished" : "Unread: needs you";
  return (
    <span className="unread" role="img" aria-label={label} title={label}>
      <Bell />
    </span>
  );
}
