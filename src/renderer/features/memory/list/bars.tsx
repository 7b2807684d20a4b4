import { Search } from "lucide-react";
import { plural } from "../../../../protocol/format.ts";
import { Button } from "../../../ui/Button.tsx";
import { Choice, TextField } from "../../../ui/controls.tsx";
import { describeTotal } from "../usage.ts";
import type { Selectable } from "./act-on-selected.ts";
import type { Grouping, Sort, View } from "./view.ts";

const SORTS: [Sort, string][] = [
  ["memory", "Memory"],
  ["cpu", "CPU"],
  ["idle", "Idle time"],
];
const GROUPINGS: [Grouping, string][] = [
  ["session", "Session"],
  ["project", "Project"],
  ["program", "Program"],
];

export function Toolbar({ view, onChange }: { view: View; onChange(changes: Partial<View>): void }) {
  return (
    <div className="list-toolbar row">
      <TextField
        label={<Search />}
        labelClass="list-filter"
        aria-label="Filter"
        placeholder="Filter by name, command or port"
        value={view.filter}
        onChange={(typed) => onChange({ filter: typed })}
      />
      <Choice
        label="Group by"
        options={GROUPINGS}
        value={view.grouping}
        onChange={(grouping) => onChange({ grouping })}
      />
      <Choice label="Sort by" options={SORTS} value={view.sort} onChange={(sort) => onChange({ sort })} />
    </div>
  );
}

type Props = {
  selected: Selectable[];
  shown: Selectable[];
  onSelect(chosen: Selectable[]): void;
  onSleep(): Promise<void>;
  onEnd(): Promise<void>;
};

export function SelectionBar({ selected, shown, onSelect, onSleep, onEnd }: Props) {
  return (
    <div className="selection-bar row">
      <p className="figure" role="status">
        {plural(selected.length, "session")} selected ·{" "}
        {describeTotal(selected.map(({ session }) => session.memoryBytes))}
      </p>
      {selected.length < shown.length && (
        <Button look="quiet" onClick={() => onSelect(shown)}>
          Select all {shown.length}
        </Button>
      )}
      <Button look="quiet" onClick={() => onSelect([])}>
        Clear
      </Button>
      <Button busyText="Putting to sleep…" onRun={onSleep}>
        Sleep selected
      </Button>
      <Button look="destructive" busyText="Ending…" onRun={onEnd}>
        End selected
      </Button>
    </div>
  );
}
