import type { Outsider } from "../../../../protocol/outside.ts";
import { nameOfOutsider } from "../../../../protocol/outside-text.ts";
import { joinFacts, MemoryFigure } from "../../../parts/figures.tsx";
import { AgentTurn } from "../../../parts/marks.tsx";
import { useIsViewer } from "../../../supervisor/context.ts";
import { Button } from "../../../ui/Button.tsx";
import { TimeCell } from "./cells.tsx";

type Props = { outsider: Outsider; now: number; onBringIn(): Promise<void> };

export function OutsiderRow({ outsider, now, onBringIn }: Props) {
  const { kind, pid, task, label, folder, where, turn, lastActiveAt, memoryBytes, importable, reason } =
    outsider;
  const isViewer = useIsViewer();
  const name = nameOfOutsider(outsider);
  const facts = joinFacts(`In ${where}`, `pid ${pid}`, folder);
  const verdict = reason ?? "It can be brought in as a sleeping node.";
  return (
    <div className="list-row row session-row outsider-row">
      <div className="session-text">
        <div className="session-heading row">
          <span className="dot neutral" />
          <span className="session-title truncate" title={name}>
            {name}
          </span>
          {(kind === "agent" || turn !== "unknown") && (
            <AgentTurn agent={{ label: task ? label : "" }} turn={turn} />
          )}
        </div>
        <p className="session-details caption truncate" title={facts}>
          {facts}
        </p>
        <p className="session-details caption truncate" title={verdict}>
          {verdict}
        </p>
      </div>
      <TimeCell prefix="idle" since={lastActiveAt} now={now} />
      <span className="cell cpu" />
      <div className="cell memory session-memory">
        <MemoryFigure bytes={memoryBytes} />
      </div>
      <div className="row-actions">
        {importable && !isViewer && (
          <Button look="small" aria-label={`Bring in ${name} (${pid})`} onRun={onBringIn}>
            Bring in
          </Button>
        )}
      </div>
    </div>
  );
}
