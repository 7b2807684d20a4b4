import { Search } from "lucide-react";
import { Choice } from "../../ui/Choice.tsx";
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
    <div className="list-toolbar">
      <label className="list-filter">
        <Search />
        <input
          className="text-field"
          aria-label="Filter"
          placeholder="Filter by name, command or port"
          spellCheck={false}
          value={view.filter}
          onChange={(event) => onChange({ filter: event.target.value })}
        />
      </label>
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
