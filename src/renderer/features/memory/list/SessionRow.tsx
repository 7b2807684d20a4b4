import { plural } from "../../../../protocol/format.ts";
import { usualSocketOn } from "../../../../protocol/places.ts";
import type { Claim, Session } from "../../../../protocol/sessions.ts";
import type { Points } from "../../../../protocol/verdicts.ts";
import { EndButton, PinButton, SleepButton } from "../../../parts/buttons.tsx";
import { joinFacts, MemoryFigure } from "../../../parts/figures.tsx";
import { AgentTurn } from "../../../parts/marks.tsx";
import { useIsViewer, useNames, useWorkspace } from "../../../supervisor/context.ts";
import { holdsMemory, titleOf } from "../../../supervisor/status.ts";
import { Button } from "../../../ui/Button.tsx";
import { useScope } from "../../../window/context.tsx";
import { Chevron, CpuCell, Sparkline, TimeCell } from "./cells.tsx";
import type { SessionLine } from "./line.ts";
import { PortLinks } from "./PortLinks.tsx";
import type { RowActions } from "./row-actions.ts";
import { type Cpu, cpuOf, describeVerdict } from "./view.ts";

const CLAIMS: Record<Claim, { dot: string; chip?: { text: string; tone: string; hint: string } }> = {
  node: { dot: "" },
  orphan: { dot: "hollow", chip: { text: "no node", tone: "warning", hint: "Nothing claims this session." } },
  "other-app": {
    dot: "neutral",
    chip: { text: "other app", tone: "", hint: "Another app or profile claims this session." },
  },
  unknown: {
    dot: "neutral",
    chip: { text: "claim unknown", tone: "", hint: "Who claims this session could not be read." },
  },
};

function detailsOf(session: Session, machineName: string | null, projectClosed: boolean): string {
  const { project, socket, childCount, claim, ref } = session;
  const place = project !== null && projectClosed ? `${project} (closed)` : project;
  return joinFacts(
    machineName,
    place,
    // Without a project, the socket is all that tells two sessions of one name apart.
    (claim !== "node" || socket !== usualSocketOn(ref.machine)) && socket,
    childCount === null && "processes not counted",
    childCount !== null && childCount > 0 && `+${plural(childCount, "child process", "child processes")}`,
  );
}

type Props = {
  line: SessionLine;
  /** Null when the list holds only one machine. */
  machineName: string | null;
  cpu: Cpu;
  now: number;
  history: Points;
  largestBytes: number;
  selected: boolean;
  actions: RowActions;
  onSelect(): void;
  onToggle(): void;
};

export function SessionRow(props: Props) {
  const { line, machineName, cpu, now, history, largestBytes, selected, actions, onSelect, onToggle } = props;
  const { sheet } = useScope();
  const isViewer = useIsViewer();
  const { session, open } = line;
  const node = useWorkspace(({ nodes }) => nodes.find(({ id }) => id === session.nodeId));
  const projectClosed = useWorkspace(({ projects }) =>
    projects.some(({ id, open }) => id === node?.projectId && !open),
  );
  const [name, title] = [useNames().of(session), titleOf(session)];
  const { dot, chip } = CLAIMS[session.claim];

  const showHistory = () =>
    sheet.show({
      kind: "history",
      machine: session.ref.machine,
      session: { socket: session.socket, name: session.name, title: name },
    });

  return (
    <div className="list-row row session-row">
      {isViewer ? (
        <span className="no-tick" />
      ) : (
        <input type="checkbox" aria-label={`Select ${name}`} checked={selected} onChange={onSelect} />
      )}
      <Button
        className="icon-button session-toggle"
        aria-label={`Processes of ${name}`}
        aria-expanded={open}
        onClick={onToggle}
      >
        <Chevron open={open} />
      </Button>
      <div className="session-text">
        <div className="session-heading row">
          <span className={`dot ${session.exited ? "hollow" : dot}`} />
          {node ? (
            <Button
              className="session-title truncate"
              title={`${name}\n${session.name}`}
              onClick={() => actions.travel(node)}
            >
              {title}
            </Button>
          ) : (
            <span className="session-title truncate" title={`${name}\n${session.name}`}>
              {title}
            </span>
          )}
          {chip && (
            <span className={`chip ${chip.tone}`} title={chip.hint}>
              {chip.text}
            </span>
          )}
          {session.exited && <span className="chip">exited</span>}
        </div>
        <div className="session-details session-facts row">
          <AgentTurn agent={session.agent} turn={session.turn} />
          <PortLinks
            machine={session.ref.machine}
            session={session.ref}
            ports={
              session.ports && [...session.ports, ...session.sharedServices.flatMap(({ ports }) => ports)]
            }
          />
          <p className="caption truncate">{detailsOf(session, machineName, projectClosed)}</p>
        </div>
        <p className="session-details caption truncate" title={session.verdict.reason}>
          {describeVerdict(session.verdict)}
        </p>
      </div>
      {!isViewer && session.claim === "orphan" && (
        <Button look="small" aria-label={`Adopt ${name}`} onRun={() => actions.adopt(session)}>
          Adopt
        </Button>
      )}
      <Sparkline name={name} points={history} now={now} onOpen={showHistory} />
      <TimeCell prefix="idle" since={session.lastActiveAt} now={now} />
      <CpuCell percent={cpuOf(session.processes, cpu)} />
      <div className="cell memory session-memory">
        {holdsMemory(session) && <MemoryFigure bytes={session.memoryBytes} />}
        {holdsMemory(session) && session.memoryBytes !== null && (
          <span className="session-share">
            <span style={{ width: `${(100 * session.memoryBytes) / largestBytes}%` }} />
          </span>
        )}
      </div>
      <div className="row-actions">
        {!isViewer && (
          <>
            {node && <PinButton node={node} onChanged={actions.refresh} />}
            <SleepButton name={name} onSleep={() => actions.sleep(session)} />
            <EndButton label={`End ${name}`} onEnd={() => actions.end(session)} />
          </>
        )}
      </div>
    </div>
  );
}
