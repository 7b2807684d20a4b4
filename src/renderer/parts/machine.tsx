import { type LucideIcon, Plug, Server, ServerOff, Unplug, WifiLow } from "lucide-react";
import type { LinkState, MachineStatus } from "../../protocol/machines.ts";
import { connectMachine } from "../actions/machines.ts";
import { useIsAway, useIsViewer, useMachine, useMachineName, useSupervisor } from "../supervisor/context.ts";
import { isDown, isRemote } from "../supervisor/machines.ts";
import { Button } from "../ui/Button.tsx";
import { useScope, useScopes } from "../window/context.tsx";
import { useMachinesInEachScope } from "../window/joined-machines.ts";
import { isAway } from "../window/reach.ts";
import "./machine.css";

type Wording = { icon: LucideIcon; text: string; tone?: "warning" | "failure" };

export const LINKS: Record<LinkState, Wording> = {
  up: { icon: Server, text: "connected" },
  blip: { icon: WifiLow, text: "slow to answer", tone: "warning" },
  connecting: { icon: Plug, text: "connecting" },
  reconnecting: { icon: Unplug, text: "reconnecting", tone: "warning" },
  failed: { icon: ServerOff, text: "not connected", tone: "failure" },
  off: { icon: ServerOff, text: "disconnected" },
};

export const connectLabel = (link: LinkState): string => (link === "reconnecting" ? "Retry now" : "Connect");

/** Says that something is on another machine. Only a link that is down gets words. */
export function LinkMark({ machine, iconOnly }: { machine: string; iconOnly?: boolean }) {
  const status = useMachine(machine);
  const name = useMachineName(machine);
  const { isElsewhere } = useSupervisor();
  if (!status || !isElsewhere(machine)) return null;
  const { icon: Icon, text, tone = "" } = LINKS[status.link];
  const label = `${name}: ${text}`;
  const inWords = isDown(status) && !iconOnly;
  return (
    <span
      className={`link-mark ${inWords ? "chip" : ""} ${tone}`}
      role="img"
      aria-label={label}
      title={status.reason ?? label}
    >
      <Icon /> {inWords && text}
    </span>
  );
}

/** The line of a session's row that names its machine, where that is not this one. */
export function RowMachine({ machine }: { machine: string }) {
  const status = useMachine(machine);
  const name = useMachineName(machine);
  return (
    <span className="status-details caption on-machine">
      <LinkMark machine={machine} iconOnly />
      <span className="truncate" aria-hidden>
        {status && isDown(status) ? `${LINKS[status.link].text} · ${name}` : name}
      </span>
    </span>
  );
}

export function ConnectButton({ machine, onConnected }: { machine: MachineStatus; onConnected?(): void }) {
  const scope = useScope();
  const [isViewer, away] = [useIsViewer(), useIsAway()];
  // A viewer has a say only about the link to its relay.
  if (isViewer && !away) return null;
  async function connect() {
    if ((await connectMachine(scope, machine.id)).ok) onConnected?.();
  }
  return (
    <Button busyText="Connecting…" onRun={connect}>
      {connectLabel(machine.link)}
    </Button>
  );
}

/** What a list of sessions leaves out, so that it does not pass for all there is. */
export function UnlistedMachines() {
  const machines = useMachinesInEachScope();
  const down = useScopes(({ all }) => all).flatMap((scope, index) =>
    (machines[index] ?? [])
      .filter((machine) => isDown(machine) && !(isAway(scope) && isRemote(machine.id)))
      .map(({ id }) => scope.supervisor.nameOfMachine(id)),
  );
  if (down.length === 0) return null;
  const names = new Intl.ListFormat("en").format(new Set(down));
  return (
    <p className="list-remark">
      Not connected to {names}. Sessions there are as last seen, and some may be missing.
    </p>
  );
}
