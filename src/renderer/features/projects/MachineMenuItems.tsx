import { Plug, ServerOff, Unplug } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { connectMachine, disconnectMachine, forgetMachine } from "../../actions/machines.ts";
import { connectLabel, LINKS } from "../../parts/machine.tsx";
import { useMachine, useMachineName } from "../../supervisor/context.ts";
import { isDown, isRemote } from "../../supervisor/machines.ts";
import { MenuItem } from "../../ui/menus.tsx";
import { useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

/** For an SSH machine, or for a relay, which is its own scope's local machine. */
export function MachineMenuItems({ machine }: { machine: string }) {
  const scope = useScope();
  const status = useMachine(machine);
  const name = useMachineName(machine);
  if (!status || !scope.supervisor.isElsewhere(machine)) return null;
  const { link } = status;
  const isRelay = !isRemote(machine);
  const stalled = isDown(status) && link !== "connecting";
  const on = (action: (scope: Scope, machine: string) => unknown) => () => action(scope, machine);
  return (
    <DropdownMenu.Group aria-label={name}>
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Label className="list-remark machine-menu-label truncate">
        {name}: {LINKS[link].text}
      </DropdownMenu.Label>
      {stalled && <MenuItem icon={Plug} label={connectLabel(link)} onSelect={on(connectMachine)} />}
      {link !== "off" && (
        <MenuItem
          icon={Unplug}
          label="Disconnect"
          hint="keeps its sessions"
          onSelect={on(disconnectMachine)}
        />
      )}
      {(stalled || isRelay) && (
        <MenuItem
          icon={ServerOff}
          label={isRelay ? "Forget relay…" : "Forget machine…"}
          hint="ends nothing"
          tone="failure"
          onSelect={on(forgetMachine)}
        />
      )}
    </DropdownMenu.Group>
  );
}
