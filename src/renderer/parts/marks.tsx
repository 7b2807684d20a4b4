import {
  Bell,
  CircleDashed,
  Eye,
  Hand,
  LoaderCircle,
  LogOut,
  Moon,
  Terminal,
  TriangleAlert,
} from "lucide-react";
import type { Turn } from "../../protocol/agents.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { useIsViewer } from "../supervisor/context.ts";
import type { Status } from "../supervisor/status.ts";
import "./marks.css";

export const TURN_NAMES: Record<Turn, string> = {
  working: "working",
  "needs-you": "needs you",
  idle: "idle",
  unknown: "turn unknown",
};

export const UNREAD_NAMES = {
  finished: "finished",
  "needs-you": "needs you",
  crashed: "crashed",
  alert: "wants your attention",
};

/** One that waits for its first start has never slept. */
export const stateNameOf = ({ state, isUnstarted }: CanvasNode): string =>
  state === "asleep" && isUnstarted ? "not started" : state;

const SHAPES = {
  crashed: <TriangleAlert />,
  working: <span className="dot" />,
  "needs-you": <Hand />,
  idle: <span className="dot hollow" />,
  unknown: <CircleDashed />,
  asleep: <Moon />,
  starting: <LoaderCircle className="spinning" />,
  shell: <Terminal />,
  exited: <LogOut />,
};

/** Each state has a shape of its own, so that colour is never the only sign. */
export function Mark({ state }: { state: keyof typeof SHAPES }) {
  return (
    <span className="mark" data-turn={state} aria-hidden>
      {SHAPES[state]}
    </span>
  );
}

export function AgentTurn({ agent, turn }: { agent: { label: string } | null; turn: Turn | null }) {
  if (!agent) return null;
  const known = turn ?? "unknown";
  return (
    <span className="agent-turn">
      <span className="agent-label muted truncate">{agent.label}</span>{" "}
      <span className="chip turn" data-turn={known}>
        <Mark state={known} />
        {TURN_NAMES[known]}
      </span>
    </span>
  );
}

function markOf({ crashedAt, asleep, exited, turn }: Status): keyof typeof SHAPES {
  if (crashedAt) return "crashed";
  if (asleep) return "asleep";
  return exited ? "exited" : (turn ?? "shell");
}

export const StatusMark = ({ status }: { status: Status | undefined }) => (
  <Mark state={status ? markOf(status) : "shell"} />
);

export function UnreadMark({ unread }: Pick<SessionStatus, "unread">) {
  if (!unread) return null;
  const label = `Unread: ${unread.text ?? UNREAD_NAMES[unread.kind]}`;
  return (
    <span className="unread" role="img" aria-label={label} title={label}>
      <Bell />
    </span>
  );
}

export const ViewOnlyMark = () =>
  useIsViewer() && (
    <span className="chip" title="It was shared with you to watch. You can change nothing there.">
      <Eye /> view only
    </span>
  );
