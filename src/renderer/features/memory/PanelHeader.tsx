import { Monitor, RefreshCw } from "lucide-react";
import { useId } from "react";
import { plural } from "../../../protocol/format.ts";
import type { Session } from "../../../protocol/sessions.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { useMachineName, useMachines } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Toggle } from "../../ui/Toggle.tsx";
import { ReadingAge } from "./ReadingAge.tsx";
import { describeTotal } from "./usage.ts";
import type { Measurement } from "./use-measurements.ts";

type Props = {
  /** Undefined while all machines are shown. */
  only: Measurement | undefined;
  sweeping: boolean;
  onShowAll(all: boolean): void;
  onFree(): void;
  onRefresh(): void;
};

export function PanelHeader({ only, sweeping, onShowAll, onFree, onRefresh }: Props) {
  const id = useId();
  const machineCount = useMachines((all) => all.length);
  const sweep = only?.reply?.ok ? only.reply : null;
  return (
    <header className="panel-header">
      <div className="panel-heading">
        <h2>Session memory</h2>
        <p className="panel-machine">
          {only ? <MachineTitle machine={only.machine} /> : plural(machineCount, "machine")}
          {only && sweep && isRemote(only.machine) && <ReadingAge readAt={sweep.sweptAt} />}
        </p>
      </div>
      {sweep && sweep.sessions.length > 0 && <Total sessions={sweep.sessions} />}
      {sweep && (
        <Button look="panel-free" onClick={onFree}>
          Free memory…
        </Button>
      )}
      {(machineCount > 1 || !only) && (
        <div className="panel-all">
          <label htmlFor={id}>All machines</label>
          <Toggle id={id} on={!only} onChange={onShowAll} />
        </div>
      )}
      <IconButton icon={RefreshCw} label="Refresh" busy={sweeping} disabled={sweeping} onClick={onRefresh} />
    </header>
  );
}

function MachineTitle({ machine }: { machine: string }) {
  const name = useMachineName(machine);
  return (
    <>
      {isRemote(machine) ? <LinkMark machine={machine} iconOnly /> : <Monitor />}
      <span className="panel-machine-name truncate">{name}</span>
    </>
  );
}

function Total({ sessions }: { sessions: Session[] }) {
  return (
    <p className="panel-total figure">
      <strong>{describeTotal(sessions.map((session) => session.memoryBytes))}</strong>{" "}
      <span>in {plural(sessions.length, "session")}</span>
    </p>
  );
}
