import { describeTotal } from "../usage.ts";
import type { RowActions } from "./actions.ts";
import { Chevron, CpuCell, EndButton } from "./cells.tsx";
import type { GroupLine } from "./line.ts";

type Props = { machine: string; line: GroupLine; actions: RowActions; onToggle(): void };

export function GroupRow({ machine, line, actions, onToggle }: Props) {
  const { kind, title, note, open, weight, ends } = line;
  return (
    <div className={`list-row ${kind}-row`}>
      <button type="button" className="group-heading" aria-expanded={open} onClick={onToggle}>
        <Chevron open={open} />
        <span className="group-title truncate" title={title}>
          {title}
        </span>{" "}
        <span className="group-note truncate">{note}</span>
      </button>
      <CpuCell percent={weight.cpu} />
      <span className="cell memory figure">{weight.bytes.length > 0 && describeTotal(weight.bytes)}</span>
      {ends ? (
        <EndButton label={ends.label} onEnd={() => actions.endStrays(machine, ends.strays)} />
      ) : (
        <span className="cell action" />
      )}
    </div>
  );
}
