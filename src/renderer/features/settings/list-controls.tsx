import { X } from "lucide-react";
import { type SyntheticEvent, useId, useState } from "react";
import type { MachineStatus } from "../../../protocol/machines.ts";
import type { Settings } from "../../../protocol/settings.ts";
import { useMachineName, useMachines, useWorkspace } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { TextField, Toggle } from "../../ui/controls.tsx";
import { useActiveProject } from "../../window/context.tsx";

type Agents = Settings["agents"];
type AgentProps = { id: string; agents: Agents; onSave(agents: Agents): Promise<boolean> };

const EMPTY = { name: "", label: "" };

const RemoveButton = ({ name, onClick }: { name: string; onClick(): void }) => (
  <IconButton icon={X} className="destructive" label={`Remove ${name}`} onClick={onClick} />
);

export function AgentList({ id, agents, onSave }: AgentProps) {
  const [draft, setDraft] = useState(EMPTY);
  const name = draft.name.trim();
  const without = (unwanted: string) => agents.filter((agent) => agent.name !== unwanted);

  async function add(event: SyntheticEvent) {
    event.preventDefault();
    // How it is resumed is set only in the file, and stays.
    const added = {
      command: name,
      ...agents.find((agent) => agent.name === name),
      name,
      label: draft.label.trim() || undefined,
    };
    if (await onSave([...without(name), added])) setDraft(EMPTY);
  }

  return (
    <div className="agent-list">
      {agents.map((agent) => (
        <div key={agent.name}>
          <span className="command truncate">{agent.command ?? agent.name}</span>
          <span className="truncate">{agent.label}</span>
          <RemoveButton name={agent.label ?? agent.name} onClick={() => onSave(without(agent.name))} />
        </div>
      ))}
      <form onSubmit={add}>
        <TextField
          id={id}
          placeholder="Command"
          value={draft.name}
          onChange={(typed) => setDraft({ ...draft, name: typed })}
        />
        <TextField
          aria-label="Label of the agent"
          placeholder="Label (optional)"
          value={draft.label}
          onChange={(typed) => setDraft({ ...draft, label: typed })}
        />
        <Button type="submit" disabled={name === ""}>
          Add
        </Button>
      </form>
    </div>
  );
}

type SetUps = Settings["worktree.setup"];
type SetUpProps = { id: string; entries: SetUps; onSave(entries: SetUps): Promise<boolean> };

export function SetUpList({ id, entries, onSave }: SetUpProps) {
  const projects = useWorkspace((workspace) => workspace.projects);
  const [projectId, setProjectId] = useState(useActiveProject()?.id);
  const [command, setCommand] = useState("");
  const project = projects.find(({ id }) => id === projectId) ?? projects[0];

  async function add(event: SyntheticEvent) {
    event.preventDefault();
    if (!project) return;
    const { folder, machine } = project;
    const host = isRemote(machine) ? machine : undefined;
    const others = entries.filter((entry) => entry.folder !== folder || entry.host !== host);
    if (await onSave([...others, { folder, command, host }])) setCommand("");
  }

  return (
    <div className="agent-list">
      {entries.map((entry) => (
        <div key={JSON.stringify(entry)}>
          <span className="truncate" title={entry.folder}>
            {entry.host ? `${entry.host}:${entry.folder}` : entry.folder}
          </span>
          <span className="command truncate" title={entry.command}>
            {entry.command}
          </span>
          <RemoveButton
            name={entry.command}
            onClick={() => onSave(entries.filter((other) => other !== entry))}
          />
        </div>
      ))}
      <form onSubmit={add}>
        <select
          aria-label="Project to set up"
          className="truncate"
          value={project?.id}
          onChange={({ target }) => setProjectId(target.value)}
        >
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
        <TextField id={id} placeholder="Such as npm ci" value={command} onChange={setCommand} />
        <Button
          type="submit"
          aria-label="Add the set-up command"
          disabled={!project || command.trim() === ""}
        >
          Add
        </Button>
      </form>
    </div>
  );
}

type MachineProps = { entries: string[]; onSave(entries: string[]): Promise<boolean> };

export function ReaperMachines({ entries, onSave }: MachineProps) {
  const machines = useMachines().filter(({ id }) => isRemote(id));
  const without = (unwanted: string[]) => entries.filter((entry) => !unwanted.includes(entry));
  // The reaper may act on these as well, so they must be seen and can be taken off.
  const others = [...new Set(without(machines.flatMap(({ reaperEntries }) => reaperEntries)))];

  return (
    <ul className="reaper-machines">
      {machines.length === 0 && <li className="muted">No project is on an SSH machine.</li>}
      {machines.map((machine) => (
        <MachineSwitch
          key={machine.id}
          machine={machine}
          onChange={(on) => onSave([...without(machine.reaperEntries), ...(on ? [machine.id] : [])])}
        />
      ))}
      {others.map((entry) => (
        <li key={entry}>
          <span className="truncate">
            {entry} <span className="muted">has no project</span>
          </span>
          <RemoveButton name={entry} onClick={() => onSave(without([entry]))} />
        </li>
      ))}
    </ul>
  );
}

function MachineSwitch({ machine, onChange }: { machine: MachineStatus; onChange(on: boolean): void }) {
  const id = useId();
  const name = useMachineName(machine.id);
  return (
    <li>
      <label htmlFor={id} className="truncate">
        {name}
      </label>
      <Toggle id={id} on={machine.reaperEntries.length > 0} onChange={onChange} />
    </li>
  );
}
