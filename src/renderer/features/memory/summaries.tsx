import { CircleAlert, Monitor, RefreshCw } from "lucide-react";
import { useId } from "react";
import { plural } from "../../../protocol/format.ts";
import type { Session, Sweep } from "../../../protocol/sessions.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { useIsViewer, useMachineName, useSupervisor } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Toggle } from "../../ui/controls.tsx";
import { formatMoment, useClock } from "../../ui/time.ts";
import { ScopeProvider } from "../../window/context.tsx";
import { nameOfSide, type Side } from "../../window/joined-machines.ts";
import { useLastSeen } from "../../window/reach.ts";
import type { JoinedSweep } from "./joined-sweep.ts";
import { describeAge, describeTotal, usageOf, WITHHELD } from "./usage.ts";
import type { Measurement } from "./use-measurements.ts";

type Props = {
  /** Undefined while all machines are shown. */
  only: Measurement | undefined;
  machines: Side[][];
  sweeping: boolean;
  onShowAll(all: boolean): void;
  onFree(): void;
  /** Null where nothing can be measured. */
  onRefresh: (() => void) | null;
};

export function PanelHeader({ only, machines, sweeping, onShowAll, onFree, onRefresh }: Props) {
  const id = useId();
  const isViewer = useIsViewer();
  const sweep = only?.reply?.ok ? only.reply : null;
  return (
    <header className="panel-header row">
      <div className="panel-heading">
        <h2>Session memory</h2>
        <p className="panel-machine caption row">
          {only ? <MachineTitle machine={only.side.machine} /> : plural(machines.length, "machine")}
          {sweep && <ReadingAge readAt={sweep.sweptAt} />}
        </p>
      </div>
      {sweep && sweep.sessions.length > 0 && (
        <Total className="panel-total caption" sessions={sweep.sessions} />
      )}
      {sweep && !isViewer && (
        <Button look="panel-free" onClick={onFree}>
          Free memory…
        </Button>
      )}
      {(machines.flat().length > 1 || !only) && (
        <div className="panel-all row">
          <label htmlFor={id}>All machines</label>
          <Toggle id={id} on={!only} onChange={onShowAll} />
        </div>
      )}
      {onRefresh && (
        <IconButton
          icon={RefreshCw}
          label="Refresh"
          busy={sweeping}
          disabled={sweeping}
          onClick={onRefresh}
        />
      )}
    </header>
  );
}

const MachineIcon = ({ machine }: { machine: string }) =>
  useSupervisor().isElsewhere(machine) ? <LinkMark machine={machine} iconOnly /> : <Monitor />;

function MachineTitle({ machine }: { machine: string }) {
  const name = useMachineName(machine);
  return (
    <>
      <MachineIcon machine={machine} />
      <span className="panel-machine-name truncate">{name}</span>
    </>
  );
}

function Total({ sessions, className = "" }: { sessions: Session[]; className?: string }) {
  return (
    <p className={`figure ${className}`}>
      <strong>{describeTotal(sessions.map((session) => session.memoryBytes))}</strong>{" "}
      <span>in {plural(sessions.length, "session")}</span>
    </p>
  );
}

/** Above the list, so that a machine that failed is not lost below another's two hundred rows. */
export function MachineCards({ sweeps }: { sweeps: JoinedSweep[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: with many machines it scrolls, also by keyboard
    <ul className="machine-cards" aria-label="Machines" tabIndex={0}>
      {sweeps.map((sweep) => (
        <ScopeProvider key={sweep.key} scope={sweep.side.scope}>
          <MachineCard sweep={sweep} />
        </ScopeProvider>
      ))}
    </ul>
  );
}

function MachineCard({ sweep: { side, reply, sweeping, isWithheld, all } }: { sweep: JoinedSweep }) {
  const { machine } = side;
  const name = useMachineName(machine);
  const lastSeen = useLastSeen();
  const otherNames = new Set(all.map((each) => nameOfSide(each.side)).filter((other) => other !== name));
  return (
    <li className={`machine-card well caption ${reply?.ok === false ? "failure" : ""}`} aria-label={name}>
      <p className="on-machine machine-card-name">
        <MachineIcon machine={machine} />
        {name}
      </p>
      {otherNames.size > 0 && <p>Also reached as {new Intl.ListFormat("en").format(otherNames)}</p>}
      {isWithheld && <p>{WITHHELD}</p>}
      {reply?.ok && <Totals sweep={reply} />}
      {reply?.ok === false && (
        <div role="alert">
          <p className="on-machine machine-card-failure">
            <CircleAlert /> Could not measure
          </p>
          <p>{reply.reason}</p>
          {lastSeen && <p className="figure">{lastSeen}</p>}
        </div>
      )}
      {sweeping ? <p role="status">Measuring…</p> : reply?.ok && <ReadingAge readAt={reply.sweptAt} />}
    </li>
  );
}

function Totals({ sweep: { sessions, memory } }: { sweep: Sweep }) {
  return (
    <>
      {sessions.length === 0 ? <strong>No sessions</strong> : <Total sessions={sessions} />}
      <p className="figure">{memory ? `${usageOf(memory).text} in use` : "Memory not measured"}</p>
    </>
  );
}

/** The panel measures only when it is asked to, so its figures can be of any age. */
function ReadingAge({ readAt }: { readAt: number }) {
  const age = useClock((nowMs) => describeAge(readAt, nowMs));
  return (
    <span className="figure" title={formatMoment(readAt)}>
      {age}
    </span>
  );
}
