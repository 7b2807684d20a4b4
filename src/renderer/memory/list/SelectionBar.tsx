import { plural } from "../../../protocol/format.ts";
import type { Session } from "../../../protocol/sessions.ts";
import { usePending } from "../../ui/use-pending.ts";
import { describeTotal } from "../usage.ts";

type Props = {
  selected: Session[];
  shown: Session[];
  onSelect(sessions: Session[]): void;
  onSleep(): Promise<void>;
  onEnd(): Promise<void>;
};

export function SelectionBar({ selected, shown, onSelect, onSleep, onEnd }: Props) {
  const [ending, run] = usePending();
  const [sleeping, runSleep] = usePending();
  return (
    <div className="selection-bar">
      <p className="figure" role="status">
        {plural(selected.length, "session")} selected ·{" "}
        {describeTotal(selected.map((one) => one.memoryBytes))}
      </p>
      {selected.length < shown.length && (
        <button type="button" className="button quiet" onClick={() => onSelect(shown)}>
          Select all {shown.length}
        </button>
      )}
      <button type="button" className="button quiet" onClick={() => onSelect([])}>
        Clear
      </button>
      <button type="button" className="button" aria-busy={sleeping} onClick={() => runSleep(onSleep)}>
        {sleeping ? "Putting to sleep…" : "Sleep selected"}
      </button>
      <button type="button" className="button destructive" aria-busy={ending} onClick={() => run(onEnd)}>
        {ending ? "Ending…" : "End selected"}
      </button>
    </div>
  );
}
