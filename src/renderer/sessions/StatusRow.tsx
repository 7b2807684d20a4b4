import { memo } from "react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { TURN_NAMES } from "../agents/TurnMark.tsx";
import { UnreadMark } from "../attention/UnreadMark.tsx";
import { CancelFinishing } from "../closing/CancelFinishing.tsx";
import { isRemote } from "../machines/machines.ts";
import { RowMachine } from "../machines/RowMachine.tsx";
import { EndButton } from "../memory/list/cells.tsx";
import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import { wakeFromAfar } from "../sleep/waking.ts";
import { formatAge } from "../ui/time.ts";
import { useClock } from "../ui/use-clock.ts";
import { usePending } from "../ui/use-pending.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { adoptSession, endSession, goToSession } from "./actions.ts";
import { StatusMark } from "./StatusMark.tsx";
import { idleAgeOf, type Status, titleOf } from "./status.ts";
import "./sessions.css";

const describeSleep = (node: CanvasNode | undefined, nowMs: number): string =>
  node?.sleep?.leftOn
    ? `left on ${node.sleep.leftOn}`
    : node?.sleep
      ? `slept ${formatAge(nowMs - node.sleep.at)}`
      : "asleep";

function describeState({ agent, turn }: Status, idleAge: string | null): string {
  const idle = idleAge && `idle ${idleAge}`;
  if (!agent) return idle ?? "no agent";
  return `${agent.label} · ${(turn === "idle" && idle) || TURN_NAMES[turn ?? "unknown"]}`;
}

/** One session in the sidebar or on the board. */
export const StatusRow = memo(function StatusRow({ status, place }: { status: Status; place?: string }) {
  const sleeper = useWorkspace(({ nodes }) =>
    status.asleep ? nodes.find(({ id }) => id === status.nodeId) : undefined,
  );
  const state = useClock((nowMs) =>
    status.asleep ? describeSleep(sleeper, nowMs) : describeState(status, idleAgeOf(status, nowMs)),
  );
  const [waking, runWake] = usePending();
  const [adopting, runAdopt] = usePending();
  const title = titleOf(status);
  const text = (
    <>
      <StatusMark status={status} />
      <span className="status-title">
        <span className="truncate">{title}</span>
        <UnreadMark unread={status.unread} />
      </span>
      <span className="status-details truncate">{state}</span>
      {place && <span className="status-details truncate">{place}</span>}
      {isRemote(status.ref.machine) && <RowMachine machine={status.ref.machine} />}
    </>
  );

  return (
    <li className="status-row" data-turn={status.turn} data-unread={status.unread !== null}>
      {status.nodeId ? (
        <button type="button" className="status-text" title={title} onClick={() => goToSession(status)}>
          {text}
        </button>
      ) : (
        <div className="status-text" title={`${status.name} on ${status.ref.socket}, ${status.machine}`}>
          {text}
        </div>
      )}
      <div className="status-side">
        {!status.asleep && <MemoryFigure bytes={status.memoryBytes} />}
        {sleeper && (
          <button
            type="button"
            className="chip"
            aria-label={`Wake ${title}`}
            aria-busy={waking}
            onClick={() => runWake(() => wakeFromAfar(sleeper.id, title))}
          >
            Wake
          </button>
        )}
        {status.finishing && <CancelFinishing status={status} />}
        {status.claim === "orphan" && (
          <button
            type="button"
            className="chip"
            aria-label={`Adopt ${title}`}
            aria-busy={adopting}
            onClick={() => runAdopt(() => adoptSession(status))}
          >
            Adopt
          </button>
        )}
      </div>
      <EndButton label={`End ${title}`} onEnd={() => endSession(status)} />
    </li>
  );
});
