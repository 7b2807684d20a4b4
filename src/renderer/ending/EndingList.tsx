import { identityKey } from "../../protocol/identity.ts";
import type { Process, Session } from "../../protocol/sessions.ts";
import { AgentTurn } from "../agents/AgentTurn.tsx";
import { nameOfMachine } from "../machines/machines.ts";
import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import { namePorts } from "../processes/ports.ts";
import { idOf } from "../sessions/status.ts";

const largestFirst = <Item extends { memoryBytes: number | null }>(items: Item[]): Item[] =>
  [...items].sort((one, other) => (other.memoryBytes ?? -1) - (one.memoryBytes ?? -1));

export function ProcessFacts({ process: { command, pid, ports, memoryBytes } }: { process: Process }) {
  return (
    <>
      <span className="ending-text command truncate" title={command}>
        {command}
      </span>
      {ports !== null && ports.length > 0 && <span className="ending-note truncate">{namePorts(ports)}</span>}
      <span className="muted figure">pid {pid}</span>
      <MemoryFigure bytes={memoryBytes} />
    </>
  );
}

export function EndingProcesses({ processes }: { processes: Process[] }) {
  if (processes.length === 0) return null;
  return (
    <ul className="ending-list" aria-label="What would end">
      {largestFirst(processes).map((process) => (
        <li key={identityKey(process)} className="ending-line">
          <ProcessFacts process={process} />
        </li>
      ))}
    </ul>
  );
}

export function EndingSessions({ sessions }: { sessions: Session[] }) {
  if (sessions.length === 0) return null;
  const mixed = new Set(sessions.map(({ ref }) => ref.machine)).size > 1;
  return (
    <ul className="ending-list" aria-label="What would end">
      {largestFirst(sessions).map(({ ref, name, title, busy, agent, turn, memoryBytes }) => (
        <li key={idOf(ref)} className="ending-line">
          <span className="ending-text truncate" title={name}>
            {title ?? name}
          </span>
          {mixed && <span className="muted truncate">{nameOfMachine(ref.machine)}</span>}
          <AgentTurn agent={agent} turn={turn} />
          {!busy && <span className="muted">idle shell</span>}
          <MemoryFigure bytes={memoryBytes} />
        </li>
      ))}
    </ul>
  );
}
