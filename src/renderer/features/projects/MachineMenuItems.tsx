import { Plug, ServerOff, Unplug } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { connectMachine, disconnectMachine, forgetMachine } from "../../actions/machines.ts";
import { connectLabel, LINKS } from "../../parts/machine.tsx";
import { useMachine, useMachineName } from "../../supervisor/context.ts";
import { isDown, isRemote } from "../../supervisor/machines.ts";
import { useScope } from "../../window/context.tsx";

export function MachineMenuItems({ machine }: { machine: string }) {
  const scope = useScope();
  const status = useMachine(machine);
  const name = useMachineName(machine);
  if (!status || !isRemote(machine)) return null;
  const { link } = status;
  const stalled = isDown(status) && link !== "connecting";
  return (
    <DropdownMenu.Group aria-label={name}>
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Label className="list-remark machine-menu-label truncate">
        {name}: {LINKS[link].text}
      </DropdownMenu.Label>
      {stalled && (
        <DropdownMenu.Item className="menu-item" onSelect={() => connectMachine(scope, machine)}>
          <Plug /> {connectLabel(link)}
        </DropdownMenu.Item>
      )}
      {link !== "off" && (
        <DropdownMenu.Item className="menu-item" onSelect={() => disconnectMachine(scope, machine)}>
          <Unplug /> Disconnect <span className="menu-hint">keeps its sessions</span>
        </DropdownMenu.Item>
      )}
      {stalled && (
        <DropdownMenu.Item className="menu-item failure" onSelect={() => forgetMachine(scope, machine)}>
          <ServerOff /> Forget machine… <span className="menu-hint">ends nothing</span>
        </DropdownMenu.Item>
      )}
    </DropdownMenu.Group>
  );
}
