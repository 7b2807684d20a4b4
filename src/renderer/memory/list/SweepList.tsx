import { SearchX, SquareTerminal } from "lucide-react";
import { useMemo, useState } from "react";
import type { Sweep } from "../../../protocol/sessions.ts";
import { useRecentHistory } from "../../history/use-recent-history.ts";
import { Message } from "../../ui/Message.tsx";
import { Notice } from "../../ui/Notice.tsx";
import { useCpu } from "../use-cpu.ts";
import type { RowActions } from "./actions.ts";
import { GroupRow } from "./GroupRow.tsx";
import { LineList } from "./LineList.tsx";
import { LINE_HEIGHTS, type Line } from "./line.ts";
import { linesOf } from "./lines.ts";
import { ProcessRow } from "./ProcessRow.tsx";
import { SelectionBar } from "./SelectionBar.tsx";
import { SessionRow } from "./SessionRow.tsx";
import { Toolbar } from "./Toolbar.tsx";
import { FIRST_VIEW, matchingSessions, sessionKey, toggle } from "./view.ts";
import "./list.css";

const ROOM_FOR_A_TREE_PX = 270;

export function SweepList({
  machine,
  sweep,
  actions,
}: {
  machine: string;
  sweep: Sweep;
  actions: RowActions;
}) {
  const { sessions, strays, sweptAt } = sweep;
  const [view, setView] = useState(FIRST_VIEW);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const { cpu, failure } = useCpu(machine, sweep);
  const history = useRecentHistory(machine, sweptAt);
  const lines = useMemo(() => linesOf(sweep, view, cpu), [sweep, view, cpu]);

  if (sessions.length === 0 && !strays?.length) {
    return (
      <>
        {strays === null && <Message tone="warning" title="Strays could not be measured." />}
        <Notice
          role="status"
          icon={SquareTerminal}
          title="No sessions"
          text="Start a terminal, and what it holds will show here."
        />
      </>
    );
  }

  // A row that the filter hides is never ended unseen.
  const shown = view.grouping === "program" ? [] : matchingSessions(sessions, view.filter);
  const selected = shown.filter((session) => ticked.has(sessionKey(session)));
  const largestBytes = Math.max(1, ...sessions.map((session) => session.memoryBytes ?? 0));
  // The panel grows upwards, so a height that followed the lines would move them from under the pointer.
  const height =
    sessions.length * LINE_HEIGHTS.session + (strays?.length ?? 0) * LINE_HEIGHTS.group + ROOM_FOR_A_TREE_PX;

  function draw(line: Line) {
    const onToggle = () => setView({ ...view, toggled: toggle(view.toggled, line.key) });
    switch (line.kind) {
      case "section":
      case "group":
        return <GroupRow line={line} actions={actions} onToggle={onToggle} />;
      case "process":
        return <ProcessRow line={line} cpu={cpu} now={sweptAt} actions={actions} />;
      case "note":
        return (
          <p className={`note-row truncate ${line.warning ? "warning" : ""}`} title={line.text}>
            {line.text}
          </p>
        );
      case "session":
        return (
          <SessionRow
            line={line}
            cpu={cpu}
            now={sweptAt}
            history={history.get(line.session.name) ?? []}
            largestBytes={largestBytes}
            selected={ticked.has(line.key)}
            actions={actions}
            onSelect={() => setTicked(toggle(ticked, line.key))}
            onToggle={onToggle}
          />
        );
    }
  }

  return (
    <>
      {failure !== null && <Message tone="warning" title={`CPU could not be measured. ${failure}`} />}
      <Toolbar view={view} onChange={(changes) => setView({ ...view, ...changes })} />
      <div className="list-frame" style={{ height }}>
        {lines.length > 0 ? (
          <LineList key={`${view.grouping}/${view.sort}/${view.filter}`} lines={lines} draw={draw} />
        ) : (
          <Notice role="status" icon={SearchX} title="Nothing matches" text="Try fewer or shorter words." />
        )}
        {selected.length > 0 && (
          <SelectionBar
            selected={selected}
            shown={shown}
            onSelect={(chosen) => setTicked(new Set(chosen.map(sessionKey)))}
            onSleep={() => actions.sleepAll(selected)}
            onEnd={() => actions.end(selected)}
          />
        )}
      </div>
    </>
  );
}
