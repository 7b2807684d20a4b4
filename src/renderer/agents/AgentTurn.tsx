import type { Session } from "../../protocol/sessions.ts";
import { TURN_NAMES, TurnMark } from "./TurnMark.tsx";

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
