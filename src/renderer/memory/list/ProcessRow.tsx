import { indentOf } from "../../processes/indent.ts";
import { PortLinks } from "../../processes/PortLinks.tsx";
import { MemoryFigure } from "../MemoryFigure.tsx";
import type { RowActions } from "./actions.ts";
import { CpuCell, EndButton, TimeCell } from "./cells.tsx";
import type { ProcessLine } from "./line.ts";
import { type Cpu, cpuOf } from "./view.ts";

type Props = { machine: string; line: ProcessLine; cpu: Cpu; now: number; actions: RowActions };

export function ProcessRow({ machine, line: { process, session, depth, origin }, cpu, now, actions }: Props) {
  return (
    <div className="list-row process-row">
      <span className="cell pid figure" title="pid">
        {process.pid}
      </span>
      <div className="process-text" style={{ paddingLeft: indentOf(depth) }} data-nested={depth > 0}>
        <span className="command truncate" title={process.command}>
          {process.command}
        </span>
        {origin && <span className="process-origin muted truncate">{origin}</span>}
        {session && process.leftTree && depth === 0 && (
          <span className="chip" title="No longer below a pane, but still a member of this session.">
            left the tree
          </span>
        )}
        <PortLinks machine={machine} ports={process.ports} />
      </div>
      <TimeCell prefix="up" since={process.startedAt} now={now} />
      <CpuCell percent={cpuOf([process], cpu)} />
      <span className="cell memory">
        <MemoryFigure bytes={process.memoryBytes} />
      </span>
      <EndButton
        label={`End ${process.program} (${process.pid})`}
        onEnd={() => (session ? actions.endMember(process, session) : actions.endStrays(machine, [process]))}
      />
    </div>
  );
}
