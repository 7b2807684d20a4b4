import { ChartLine, RefreshCw } from "lucide-react";
import { useMemo, useState } from "react";
import { indexBy } from "../../../protocol/collections.ts";
import { tellApart } from "../../../protocol/namesakes.ts";
import type { OutputOf } from "../../../protocol/operations.ts";
import { usualSocketOn } from "../../../protocol/places.ts";
import { useNames, useOnRemote, useWorkspace } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { peakOf, seriesKeyOf, within } from "../../supervisor/points.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Choice } from "../../ui/controls.tsx";
import { FailureMessage } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { Chart } from "./Chart.tsx";
import { Log } from "./Log.tsx";
import { type Series, type Span, STROKES } from "./plot.ts";
import "./history.css";

const HOUR_MS = 3600_000;
const SHORTEST_SPAN_MS = 5 * 60_000;
const LOG_LIMIT = 1000;
const HOURS: [string, string][] = [
  ["1", "Last hour"],
  ["6", "Last 6 hours"],
  ["24", "Last day"],
  ["168", "Last week"],
];
const LARGEST = "largest";
const MACHINE = "machine";
const BUDGET = "budget";

type History = OutputOf<"machine.history"> & Span;
type Subject = Omit<History["sessions"][number], "points">;

/** By series. */
type Labels = Map<string, string>;

const largestFirst = (one: Series, other: Series) => (peakOf(other.points) ?? 0) - (peakOf(one.points) ?? 0);

function seriesOf({ used, held, budget, saved, sessions }: History, shown: string, labels: Labels): Series[] {
  if (shown === MACHINE) return [{ label: "In use", points: used }];
  if (shown === BUDGET)
    return [
      { label: "Awake sessions", points: held },
      { label: "Budget", points: budget },
      { label: "Saved by sleep", points: saved },
    ];
  return sessions
    .filter((each) => shown === LARGEST || shown === seriesKeyOf(each))
    .map((each) => ({ label: labels.get(seriesKeyOf(each)) ?? each.name, points: each.points }));
}

/** The span shrinks to what was recorded, so that a short history is not a speck at the right edge. */
function chartOf(history: History, shown: string, labels: Labels): { series: Series[]; span: Span } {
  const { since, until } = history;
  const recorded = seriesOf(history, shown, labels)
    .map(({ label, points }) => ({ label, points: within(points, since, until) }))
    .filter(({ points }) => peakOf(points) !== null);
  const series = shown === LARGEST ? recorded.sort(largestFirst).slice(0, STROKES.length) : recorded;
  const first = Math.min(until - SHORTEST_SPAN_MS, ...series.map(({ points }) => points[0]?.[0] ?? until));
  return { series, span: { since: first, until } };
}

type Props = { machine: string; session?: Subject; onClose(): void };

export function HistorySheet({ machine, session, onClose }: Props) {
  const [hours, setHours] = useState("24");
  const [shown, setShown] = useState(session ? seriesKeyOf(session) : LARGEST);
  const [until, setUntil] = useState(Date.now);
  const since = until - Number(hours) * HOUR_MS;
  const history = useRead("machine.history", { machine, since });
  const log = useRead("profile.log", { machine, limit: LOG_LIMIT });
  const { reply, asked } = history;
  const [names, nodes] = [useNames(), useWorkspace((workspace) => workspace.nodes)];
  // A node is called what it is called now, whatever was recorded. Any change to that changes `names`.
  const current = useMemo(
    () =>
      new Map(
        nodes.flatMap((node) =>
          node.session.machine === machine ? [[seriesKeyOf(node.session), names.of(node)]] : [],
        ),
      ),
    [names, machine],
  );
  const known = useMemo(
    () =>
      indexBy<Subject, string>(
        [...(session ? [session] : []), ...(reply?.ok ? reply.sessions : [])],
        seriesKeyOf,
      ),
    [session, reply],
  );
  const labels: Labels = useMemo(() => {
    const titleOf = (subject: Subject) => current.get(seriesKeyOf(subject)) ?? subject.title ?? subject.name;
    const told = tellApart([...known.values()], titleOf, [({ socket }) => socket]);
    return new Map([...told].map(([subject, label]) => [seriesKeyOf(subject), label]));
  }, [known, current]);
  // The chart follows the reply alone, so that it is not drawn again while the next is being read.
  const chart = useMemo(
    () => (reply?.ok && asked ? chartOf({ ...reply, since: asked.since, until }, shown, labels) : null),
    [reply, shown, labels],
  );

  function choosePeriod(chosen: string) {
    setHours(chosen);
    refresh();
  }

  function refresh() {
    setUntil(Date.now());
    void log.refresh();
  }

  const subjects: [string, string][] = [
    [LARGEST, `The ${STROKES.length} largest sessions`],
    [BUDGET, "The budget, and what it saved"],
    [MACHINE, "The whole machine"],
    ...labels,
  ];
  const logged = log.reply?.ok ? log.reply.events : [];
  const events = logged.flatMap((event, number) => {
    const key = seriesKeyOf({ socket: event.socket ?? usualSocketOn(machine), name: event.name });
    const title = current.get(key) ?? event.title ?? labels.get(key) ?? null;
    return event.at >= since && (key === shown || !known.has(shown)) ? { ...event, number, title } : [];
  });

  return (
    <Modal
      kind="sheet"
      title="History"
      summary={`What grew, and every sleep, wake and ending${useOnRemote(machine)}.`}
      width={920}
      onClose={onClose}
    >
      <div className="history-toolbar row">
        <Choice label="Show" options={subjects} value={shown} onChange={setShown} />
        <Choice label="Period" options={HOURS} value={hours} onChange={choosePeriod} />
        <IconButton
          icon={RefreshCw}
          label="Refresh the history"
          busy={history.reading || log.reading}
          onClick={refresh}
        />
      </div>
      <div className="sheet-body column">
        {reply === null && <Waiting title="Reading…" />}
        <FailureMessage title="Could not read the history" reply={reply} />
        {chart?.series.length === 0 && (
          <Placeholder
            icon={ChartLine}
            title="Nothing was recorded in this period"
            text={
              isRemote(machine)
                ? "An SSH machine is never polled, so its memory is not recorded."
                : "Memory is recorded while Moorage runs, unless the watch is turned off in Settings."
            }
          />
        )}
        {chart && chart.series.length > 0 && <Chart {...chart} events={events} />}
        <h3>
          Log{" "}
          {logged.length === LOG_LIMIT && (logged[0]?.at ?? 0) >= since && (
            <span className="muted">(of the latest {LOG_LIMIT} events)</span>
          )}
        </h3>
        <FailureMessage title="Could not read the log" reply={log.reply} />
        {log.reply?.ok && <Log events={events} />}
      </div>
    </Modal>
  );
}
