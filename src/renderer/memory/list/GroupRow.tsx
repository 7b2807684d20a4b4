import { describeTotal } from "../usage.ts";
import type { RowActions } from "./actions.ts";
import { Chevron, CpuCell, EndButton } from "./cells.tsx";
import type { GroupLine } from "./line.ts";

type Props = { line: GroupLine; actions: RowActions; onToggle(): void };

export function GroupRow({ line: { kind, title, note, open, weight, ends }, actions, onToggle }: Props) {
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
      <span className="cell memory figure">{describeTotal(weight.bytes)}</span>
      {ends ? (
        <EndButton label={ends.label} onEnd={() => actions.endStrays(ends.strays)} />
      ) : (
        <span className="cell action" />
      )}
    </div>
  );
}
