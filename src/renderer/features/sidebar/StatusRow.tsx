import { memo } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endListed } from "../../actions/end.ts";
import { adoptOrReport } from "../../actions/start.ts";
import { wakeOrReport } from "../../actions/wake.ts";
import { CancelFinishing, EndButton } from "../../parts/buttons.tsx";
import { MemoryFigure } from "../../parts/figures.tsx";
import { RowMachine } from "../../parts/machine.tsx";
import { StatusMark, UnreadMark } from "../../parts/marks.tsx";
import { nameOfTurn } from "../../parts/turn-name.ts";
import { useQueued } from "../../parts/use-queued.ts";
import { useIsViewer, useMayChange, useNames, useWorkspace } from "../../supervisor/context.ts";
import { holdsMemory, idleAgeOf, type Status } from "../../supervisor/status.ts";
import { Button } from "../../ui/Button.tsx";
import { formatAge, useClock } from "../../ui/time.ts";
import { useScope } from "../../window/context.tsx";
import "./status-row.css";

function describeSleep(node: CanvasNode | undefined, nowMs: number): string {
  if (node?.isUnstarted) return "not started";
  if (!node?.sleep) return "asleep";
  return node.sleep.leftOn ? `left on ${node.sleep.leftOn}` : `slept ${formatAge(nowMs - node.sleep.at)}`;
}

function describeState(
  { agent, turn, exited, crashedAt, unreachable }: Status,
  idleAge: string | null,
  isViewer: boolean,
): string {
  const idle = idleAge && `idle ${idleAge}`;
  if (crashedAt) return "crashed";
  if (exited && !unreachable) return "exited";
  if (!agent) return unreachable ? "unreachable" : (idle ?? "no agent");
  return `${agent.label} · ${(turn === "idle" && idle) || nameOfTurn(turn, isViewer)}`;
}

export const StatusRow = memo(function StatusRow({ status }: { status: Status }) {
  const scope = useScope();
  const [isViewer, mayChange] = [useIsViewer(), useMayChange()];
  const sleeper = useWorkspace(({ nodes }) =>
    status.asleep ? nodes.find(({ id }) => id === status.nodeId) : undefined,
  );
  const state = useClock((nowMs) =>
    status.asleep ? describeSleep(sleeper, nowMs) : describeState(status, idleAgeOf(status, nowMs), isViewer),
  );
  const queuePlace = useQueued(sleeper)?.place;
  const names = useNames();
  const title = names.of(status);
  const text = (
    <>
      <StatusMark status={status} />
      <span className="status-title row">
        <span className="truncate">{names.short(status)}</span>
        <UnreadMark unread={status.unread} />
      </span>
      <span className="status-details caption truncate">
        {queuePlace ? `number ${queuePlace} in the queue` : state}
      </span>
      {scope.supervisor.isElsewhere(status.ref.machine) && <RowMachine machine={status.ref.machine} />}
    </>
  );

  return (
    <li
      className="status-row"
      data-turn={status.turn}
      data-unread={status.unread !== null}
      data-unreachable={status.unreachable}
    >
      {status.nodeId ? (
        <Button
          className="status-text"
          title={title}
          onClick={() => scope.navigation.travelToSession(status)}
        >
          {text}
        </Button>
      ) : (
        <div className="status-text" title={`${status.name} on ${status.ref.socket}, ${status.machine}`}>
          {text}
        </div>
      )}
      <div className="status-side caption">
        {!status.asleep && !status.unreachable && holdsMemory(status) && (
          <MemoryFigure bytes={status.memoryBytes} />
        )}
        {mayChange && sleeper && (
          <Button
            className="chip"
            aria-label={`Wake ${title}`}
            onRun={() => wakeOrReport(scope, sleeper.id, title)}
          >
            Wake
          </Button>
        )}
        {status.finishing && <CancelFinishing status={status} />}
        {mayChange && status.claim === "orphan" && (
          <Button className="chip" aria-label={`Adopt ${title}`} onRun={() => adoptOrReport(scope, status)}>
            Adopt
          </Button>
        )}
      </div>
      {mayChange && <EndButton label={`End ${title}`} onEnd={() => endListed(scope, status)} />}
    </li>
  );
});
