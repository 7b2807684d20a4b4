import { EndButton } from "../../../parts/buttons.tsx";
import { indentOf, MemoryFigure } from "../../../parts/figures.tsx";
import { useIsViewer, useNames } from "../../../supervisor/context.ts";
import { Button } from "../../../ui/Button.tsx";
import { describeTotal } from "../usage.ts";
import { Chevron, CpuCell, TimeCell } from "./cells.tsx";
import type { GroupLine, ProcessLine } from "./line.ts";
import { PortLinks } from "./PortLinks.tsx";
import type { RowActions } from "./row-actions.ts";
import { type Cpu, cpuOf } from "./view.ts";

type GroupProps = { line: GroupLine; actions: RowActions; onToggle(): void };

export function GroupRow({ line, actions, onToggle }: GroupProps) {
  const { kind, title, note, open, weight, ends, imports = [] } = line;
  const isViewer = useIsViewer();
  return (
    <div className={`list-row row ${kind}-row`}>
      <Button className="group-heading row" aria-expanded={open} onClick={onToggle}>
        <Chevron open={open} />
        <span className="group-title truncate" title={title}>
          {title}
        </span>{" "}
        <span className="caption truncate">{note}</span>
      </Button>
      {!isViewer && imports.length > 0 && (
        <Button look="small" busyText="Bringing in…" onRun={() => actions.bringIn(imports)}>
          Bring in {imports.length} idle…
        </Button>
      )}
      <CpuCell percent={weight.cpu} />
      <span className="cell memory figure">{weight.bytes.length > 0 && describeTotal(weight.bytes)}</span>
      {ends && !isViewer ? (
        <EndButton label={ends.label} onEnd={() => actions.endStrays(ends.strays)} />
      ) : (
        <span className="cell action" />
      )}
    </div>
  );
}

type ProcessProps = { machine: string; line: ProcessLine; cpu: Cpu; now: number; actions: RowActions };

export function ProcessRow({
  machine,
  line: { process, session, depth, origin },
  cpu,
  now,
  actions,
}: ProcessProps) {
  const [isViewer, names] = [useIsViewer(), useNames()];
  return (
    <div className="list-row row process-row">
      <span className="cell pid caption figure" title="pid">
        {process.pid}
      </span>
      <div className="process-text row" style={{ paddingLeft: indentOf(depth) }} data-nested={depth > 0}>
        <span className="command truncate" title={process.command}>
          {process.command}
        </span>
        {origin && (
          <span className="process-origin muted truncate">{session ? names.of(session) : origin}</span>
        )}
        {session && process.leftTree && depth === 0 && (
          <span className="chip" title="No longer below a pane, but still a member of this session.">
            left the tree
          </span>
        )}
        <PortLinks machine={machine} session={session?.ref ?? null} ports={process.ports} />
      </div>
      <TimeCell prefix="up" since={process.startedAt} now={now} />
      <CpuCell percent={cpuOf([process], cpu)} />
      <span className="cell memory">
        <MemoryFigure bytes={process.memoryBytes} />
      </span>
      {isViewer ? (
        <span className="cell action" />
      ) : (
        <EndButton
          label={`End ${process.program} (${process.pid})`}
          onEnd={() => (session ? actions.endMember(process, session) : actions.endStrays([process]))}
        />
      )}
    </div>
  );
}
