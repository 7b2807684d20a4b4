import { identityKey } from "../../../protocol/identity.ts";
import type { Process, Session } from "../../../protocol/sessions.ts";
import { namePorts } from "../../actions/end-wording.ts";
import { indentOf, MemoryFigure } from "../../parts/figures.tsx";
import { ItemList } from "../../parts/ItemList.tsx";
import { AgentTurn } from "../../parts/marks.tsx";
import { useSupervisor } from "../../supervisor/context.ts";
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

export function EndingSessions({ sessions }: { sessions: Session[] }) {
  const supervisor = useSupervisor();
  if (sessions.length === 0) return null;
  const mixed = new Set(sessions.map(({ ref }) => ref.machine)).size > 1;
  return (
    <ItemList label="What would end">
      {largestFirst(sessions).map(({ ref, name, title, busy, agent, turn, memoryBytes }) => (
        <li key={idOf(ref)} className="item-line">
          <span className="item-text truncate" title={name}>
            {title ?? name}
          </span>
          {mixed && <span className="muted truncate">{supervisor.nameOfMachine(ref.machine)}</span>}
          <AgentTurn agent={agent} turn={turn} />
          {!busy && <span className="muted">idle shell</span>}
          <MemoryFigure bytes={memoryBytes} />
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

export function LeftTreeList({ sessions, unticked, spared, onChange }: Props) {
  const branches = sessions.flatMap((session) =>
    asTree((session.processes ?? []).filter((member) => member.leftTree)).map((at) => ({ ...at, session })),
  );
  if (branches.length === 0) return null;

  const tick = (process: Process, ticked: boolean) =>
    onChange(ticked ? unticked.filter((other) => other !== process) : [...unticked, process]);

  return (
    <section className="left-tree">
      <p>
        <strong>These left the tree, and end too.</strong>{" "}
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
              {sessions.length > 1 && (
                <span className="item-note muted truncate">{session.title ?? session.name}</span>
              )}
              <ProcessFacts process={process} />
            </label>
          </li>
        ))}
      </ItemList>
    </section>
  );
}
