import { useVirtualizer } from "@tanstack/react-virtual";
import { SearchX, SquareTerminal } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import type { Session } from "../../../../protocol/sessions.ts";
import { endSessions } from "../../../actions/end.ts";
import { sleepSessions } from "../../../actions/sleep.ts";
import { seriesKeyOf } from "../../../supervisor/points.ts";
import { Message } from "../../../ui/Message.tsx";
import { Placeholder } from "../../../ui/Placeholder.tsx";
import { ScopeProvider } from "../../../window/context.tsx";
import { nameOfSide, type Side } from "../../../window/joined-machines.ts";
import { isViewer } from "../../../window/reach.ts";
import type { JoinedSweep } from "../joined-sweep.ts";
import { actOnSelected, type Selectable } from "./act-on-selected.ts";
import { SelectionBar, Toolbar } from "./bars.tsx";
import { LINE_HEIGHTS } from "./line.ts";
import { type PlacedLine, placedLines } from "./machine-lines.ts";
import { OutsiderRow } from "./OutsiderRow.tsx";
import { type Panel, rowActions } from "./row-actions.ts";
import { GroupRow, ProcessRow } from "./rows.tsx";
import { SessionRow } from "./SessionRow.tsx";
import { FIRST_VIEW, matchingSessions, sessionKey, toggle } from "./view.ts";
import "./list.css";

const ROOM_FOR_A_TREE_PX = 270;

/** A tick is for a session as one supervisor shows it, and is not handed on to another. */
const tickOf = ({ key }: Side, session: Session): string => `${key}/${sessionKey(session)}`;

/** A row that the filter hides is never ended unseen. */
const selectableOn = ({ reply, sourceOf }: JoinedSweep, filter: string): Selectable[] =>
  matchingSessions(reply?.ok ? reply.sessions : [], filter).flatMap((session) => {
    const { side } = sourceOf(session);
    return isViewer(side.scope) ? [] : { key: tickOf(side, session), side, session };
  });

type Props = { sweeps: JoinedSweep[]; byMachine: boolean; panel: Panel };

export function SweepList({ sweeps: machines, byMachine, panel }: Props) {
  const [view, setView] = useState(FIRST_VIEW);
  const [toggledOn, setToggledOn] = useState<ReadonlyMap<string, ReadonlySet<string>>>(new Map());
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const headingOf = (side: Side) => (byMachine ? nameOfSide(side) : null);
  const toggledAt = (machine: string) => toggledOn.get(machine) ?? view.toggled;
  const linesOn = (from: JoinedSweep) =>
    placedLines(from, { ...view, toggled: toggledAt(from.key) }, headingOf(from.side));
  const lines = useMemo(() => machines.flatMap(linesOn), [machines, view, toggledOn, byMachine]);

  const sweeps = machines.flatMap(({ reply }) => (reply?.ok ? [reply] : []));
  const sessions = sweeps.flatMap((sweep) => sweep.sessions);
  const strays = sweeps.flatMap((sweep) => [...(sweep.strays ?? []), ...sweep.services]);
  const outside = sweeps.flatMap((sweep) => sweep.outside ?? []);
  if (!byMachine && sessions.length + strays.length + outside.length === 0) {
    return (
      <>
        {sweeps[0]?.strays === null && <Message tone="warning" title="Strays could not be measured." />}
        <Placeholder
          role="status"
          icon={SquareTerminal}
          title="No sessions"
          text="Start a terminal, and what it holds will show here."
        />
      </>
    );
  }

  const shown =
    view.grouping === "program" ? [] : machines.flatMap((each) => selectableOn(each, view.filter));
  const selected = shown.filter(({ key }) => ticked.has(key));
  const largestBytes = Math.max(1, ...sessions.map((session) => session.memoryBytes ?? 0));
  // The panel grows upwards, so a height that followed the lines would move them from under the pointer.
  const height = byMachine
    ? "100vh"
    : (sessions.length + outside.length) * LINE_HEIGHTS.session +
      strays.length * LINE_HEIGHTS.group +
      ROOM_FOR_A_TREE_PX;

  function draw({ line, from: { key, cpu }, source: { side, reply, history } }: PlacedLine) {
    const actions = rowActions(side, panel);
    const now = reply?.ok ? reply.sweptAt : Date.now();
    const onToggle = () => setToggledOn(new Map(toggledOn).set(key, toggle(toggledAt(key), line.key)));
    switch (line.kind) {
      case "machine":
      case "section":
      case "group":
        return <GroupRow line={line} actions={actions} onToggle={onToggle} />;
      case "process":
        return <ProcessRow machine={side.machine} line={line} cpu={cpu} now={now} actions={actions} />;
      case "outsider":
        return (
          <OutsiderRow
            outsider={line.outsider}
            now={now}
            onBringIn={() => actions.bringIn([line.outsider])}
          />
        );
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
            machineName={headingOf(side)}
            cpu={cpu}
            now={now}
            history={history.get(seriesKeyOf(line.session)) ?? []}
            largestBytes={largestBytes}
            selected={ticked.has(tickOf(side, line.session))}
            actions={actions}
            onSelect={() => setTicked(toggle(ticked, tickOf(side, line.session)))}
            onToggle={onToggle}
          />
        );
    }
  }

  return (
    <>
      <Toolbar view={view} onChange={(changes) => setView({ ...view, ...changes })} />
      <div className="list-frame column" style={{ height }}>
        {lines.length > 0 ? (
          <LineList key={`${view.grouping}/${view.sort}/${view.filter}`} lines={lines} draw={draw} />
        ) : (
          <Placeholder
            role="status"
            icon={SearchX}
            title="Nothing matches"
            text="Try fewer or shorter words."
          />
        )}
        {selected.length > 0 && (
          <SelectionBar
            selected={selected}
            shown={shown}
            onSelect={(chosen) => setTicked(new Set(chosen.map(({ key }) => key)))}
            onSleep={() => actOnSelected(panel, selected, (scope, own) => sleepSessions(scope, own, false))}
            onEnd={() => actOnSelected(panel, selected, endSessions)}
          />
        )}
      </div>
    </>
  );
}

function LineList({ lines, draw }: { lines: PlacedLine[]; draw(placed: PlacedLine): ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    // The virtualiser lays the lines out again whenever this function changes.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => LINE_HEIGHTS[lines[index]?.line.kind ?? "note"],
    overscan: 6,
  });

  return (
    <div ref={scroller} className="line-list">
      <ul aria-label="Sessions and strays" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const placed = lines[index];
          return (
            placed && (
              <li
                key={placed.key}
                data-kind={placed.line.kind}
                aria-posinset={index + 1}
                aria-setsize={lines.length}
                style={{ top: start, height: size }}
              >
                <ScopeProvider scope={placed.source.side.scope}>{draw(placed)}</ScopeProvider>
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
