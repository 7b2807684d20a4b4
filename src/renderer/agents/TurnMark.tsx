import { CircleDashed, Hand } from "lucide-react";
import type { Turn } from "../../protocol/agents.ts";
import "./agents.css";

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
