import { withDescendants } from "../../../protocol/family.ts";
import { identityKey } from "../../../protocol/identity.ts";
import type { Process, Session } from "../../../protocol/sessions.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { namePorts } from "../../actions/end-wording.ts";
import { indentOf, joinFacts, MemoryFigure } from "../../parts/figures.tsx";
import { ItemList } from "../../parts/ItemList.tsx";
import { AgentTurn } from "../../parts/marks.tsx";
import { useNames, useSupervisor } from "../../supervisor/context.ts";
import { asTree } from "../../supervisor/process-tree.ts";
import { idOf } from "../../supervisor/status.ts";

const largestFirst = <Item extends { memoryBytes: number | null }>(items: Item[]): Item[] =>
  [...items].sort((one, other) => (other.memoryBytes ?? -1) - (one.memoryBytes ?? -1));

function ProcessFacts({ process: { command, pid, ports, memoryBytes } }: { process: Process }) {
  return (
    <>
      <span className="item-text command truncate" title={command}>
        {command}
      </span>
      {ports !== null && ports.length > 0 && <span className="item-note truncate">{namePorts(ports)}</span>}
      <span className="muted figure">pid {pid}</span>
      <MemoryFigure bytes={memoryBytes} />
    </>
  );
}

export function EndingProcesses({ processes }: { processes: Process[] }) {
  if (processes.length === 0) return null;
  return (
    <ItemList label="What would end">
      {largestFirst(processes).map((process) => (
        <li key={identityKey(process)} className="item-line">
          <ProcessFacts process={process} />
        </li>
      ))}
    </ItemList>
  );
}

/** What runs beside a session's shells and its agent, the largest first. */
function programsOf({ processes, agent }: Session): string {
  const members = processes ?? [];
  const agents = withDescendants(
    members,
    members.filter(({ pid }) => pid === agent?.pid),
  );
  const others = asTree(members).filter(
    ({ process, parent }) => !agents.has(process) && (parent || process.leftTree),
  );
  const named = others.length > 0 || agent ? others.map(({ process }) => process) : members;
  return [...new Set(largestFirst(named).map(({ program }) => program))].join(", ");
}

/** Those of `nodes` that have no session are listed too. */
export function EndingSessions({ sessions, nodes }: { sessions: Session[]; nodes: CanvasNode[] }) {
  const [supervisor, names] = [useSupervisor(), useNames()];
  // Those of a project that is being deleted need not name it again.
  const nameOf = nodes.length > 0 ? names.short : names.of;
  const asleep = nodes.filter(({ id }) => !sessions.some(({ nodeId }) => nodeId === id));
  if (sessions.length + asleep.length === 0) return null;
  const mixed = new Set(sessions.map(({ ref }) => ref.machine)).size > 1;
  return (
    <ItemList label="What would end">
      {largestFirst(sessions).map((session) => {
        const { ref, busy, ports, exited, agent, turn, memoryBytes } = session;
        const running = joinFacts(
          busy ? programsOf(session) : exited ? "exited" : "idle shell",
          ports !== null && ports.length > 0 && namePorts(ports),
        );
        return (
          <li key={idOf(ref)} className="item-line">
            <span className="item-text item-name">{nameOf(session)}</span>
            {mixed && <span className="muted truncate">{supervisor.nameOfMachine(ref.machine)}</span>}
            <AgentTurn agent={agent} turn={turn} />
            {running && (
              <span className="item-note muted truncate" title={running}>
                {running}
              </span>
            )}
            <MemoryFigure bytes={memoryBytes} />
          </li>
        );
      })}
      {asleep.map(({ id, title, state, conversation }) => (
        <li key={id} className="item-line">
          <span className="item-text item-name">{nameOf({ id, title })}</span>
          <span className="muted">{conversation ? `${conversation.label}, ${state}` : state}</span>
        </li>
      ))}
    </ItemList>
  );
}

type Props = {
  sessions: Session[];
  unticked: Process[];
  /** The unticked, and all below them. */
  spared: Set<Process>;
  onChange(unticked: Process[]): void;
};

export const isOptional = ({ leftTree, doubt }: Process): boolean => leftTree || doubt !== null;

export function LeftTreeList({ sessions, unticked, spared, onChange }: Props) {
  const names = useNames();
  const branches = sessions.flatMap((session) =>
    asTree((session.processes ?? []).filter(isOptional)).map((at) => ({ ...at, session })),
  );
  if (branches.length === 0) return null;

  const tick = (process: Process, ticked: boolean) =>
    onChange(ticked ? unticked.filter((other) => other !== process) : [...unticked, process]);

  return (
    <section className="left-tree">
      <p>
        <strong>These left the tree, and end too if ticked.</strong>{" "}
        <span className="muted">Untick one to keep it running, with all below it.</span>
      </p>
      <ItemList label="Members that left the tree">
        {branches.map(({ process, parent, depth, session }) => (
          <li key={identityKey(process)}>
            <label className="item-line" style={{ paddingLeft: indentOf(depth) }}>
              <input
                type="checkbox"
                checked={!spared.has(process)}
                disabled={parent !== null && spared.has(parent)}
                onChange={(event) => tick(process, event.target.checked)}
              />
              {sessions.length > 1 && <span className="item-note muted truncate">{names.of(session)}</span>}
              <ProcessFacts process={process} />
            </label>
            {process.doubt && !parent && <p className="item-reason muted">{process.doubt}</p>}
          </li>
        ))}
      </ItemList>
    </section>
  );
}
