import { X } from "lucide-react";
import { useId } from "react";
import type { MachineStatus } from "../../../protocol/machines.ts";
import { useMachineName, useMachines } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { IconButton } from "../../ui/Button.tsx";
import { Toggle } from "../../ui/Toggle.tsx";

type Props = { entries: string[]; onSave(entries: string[]): Promise<boolean> };

export function ReaperMachines({ entries, onSave }: Props) {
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
          <IconButton
            icon={X}
            className="destructive"
            label={`Remove ${entry}`}
            onClick={() => onSave(without([entry]))}
          />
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
