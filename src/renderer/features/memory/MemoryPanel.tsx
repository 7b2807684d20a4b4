import { CircleAlert, EyeOff } from "lucide-react";
import { type ComponentType, type RefObject, useEffect, useMemo, useRef, useState } from "react";
import { ConnectButton } from "../../parts/machine.tsx";
import { useMachine } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { Message, type Report, Warnings } from "../../ui/Message.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope } from "../../window/context.tsx";
import { nameOfSide, type Side, sideOf, useJoinedMachines } from "../../window/joined-machines.ts";
import { useLastSeen } from "../../window/reach.ts";
import { BreakdownBar } from "./BreakdownBar.tsx";
import { BudgetBar } from "./BudgetBar.tsx";
import { type JoinedSweep, joinSweeps } from "./joined-sweep.ts";
import { LastSeen } from "./LastSeen.tsx";
import { type Panel, rowActions } from "./list/row-actions.ts";
import { SweepList } from "./list/SweepList.tsx";
import { PressureAdvice } from "./PressureAdvice.tsx";
import { MachineCards, PanelHeader } from "./summaries.tsx";
import { WITHHELD } from "./usage.ts";
import { canMeasure, useMeasurements } from "./use-measurements.ts";
import "./panel.css";
import "./narrow-panel.css";

/** The sheet that plans what to free. It is another feature, so the app hands it in. */
export type FreeSheetSlot = ComponentType<{ machine: string; onFreed(): void; onClose(): void }>;

type Props = {
  machine: string;
  FreeSheet: FreeSheetSlot;
  frame: RefObject<HTMLElement | null>;
  freeing: boolean;
  onFreeing(freeing: boolean): void;
  onTravel(): void;
};

function warningsOf({ reply, cpuFailure, all }: JoinedSweep): string[] {
  if (!reply?.ok) return [];
  const ofCpu = cpuFailure === null ? [] : [`CPU could not be measured. ${cpuFailure}`];
  const ofSides = all.flatMap(({ side, reply }) =>
    reply?.ok === false
      ? `It could not be measured as ${nameOfSide(side)}, so sessions may be missing or lack their titles. ${reply.reason}`
      : [],
  );
  return [...reply.warnings, ...ofCpu, ...ofSides];
}

export function MemoryPanel({ machine, FreeSheet, frame, freeing, onFreeing, onTravel }: Props) {
  const scope = useScope();
  const [showsAll, setShowsAll] = useState(false);
  const own = useMemo(() => sideOf(scope, machine), [scope, machine]);
  const joined = useJoinedMachines();
  const machines = useMemo(() => (showsAll ? joined : [[own]]), [showsAll, joined, own]);
  const { measurements, refresh } = useMeasurements(useMemo(() => machines.flat(), [machines]));
  const sweeps = useMemo(
    () =>
      machines.map((sides) =>
        joinSweeps(measurements.filter(({ side }) => sides.some(({ key }) => key === side.key))),
      ),
    [machines, measurements],
  );
  const [result, setResult] = useState<Report | null>(null);
  const latest = useLatest();
  const [gone] = useState(latest.begin);

  const only = showsAll ? undefined : sweeps[0];
  const reply = only?.reply;
  const measurable = measurements.filter(({ side }) => canMeasure(side));
  const settled = measurable.filter(({ sweeping }) => !sweeping);

  // A sweep can take away the button that had the focus: Refresh is disabled, and an ended row leaves.
  useEffect(() => {
    if (settled.length > 0 && document.activeElement === document.body) frame.current?.focus();
  }, [settled.length, frame]);

  /** What one supervisor ended, another that reaches the same machine must not go on showing. */
  async function refreshMachines(changed: Side[]) {
    const keys = new Set(changed.map(({ key }) => key));
    await Promise.all(
      machines
        .filter((sides) => sides.some(({ key }) => keys.has(key)))
        .flat()
        .map(refresh),
    );
  }

  async function showResult(report: Report | null, changed: Side[]) {
    if (!report) return;
    if (gone.aborted) return scope.toasts.show(report);
    setResult(report);
    await refreshMachines(changed);
  }

  /** A result may be about another machine than the one whose name then heads the panel. */
  function showAll(all: boolean) {
    setShowsAll(all);
    if (!all) setResult(null);
  }

  const panel: Panel = { onTravel, refresh: refreshMachines, showResult };
  const warnings = sweeps.flatMap((each) =>
    warningsOf(each).map((warning) => (showsAll ? `${nameOfSide(each.side)}: ${warning}` : warning)),
  );

  return (
    <>
      <PanelHeader
        only={only}
        machines={joined}
        sweeping={settled.length === 0}
        onShowAll={showAll}
        onFree={() => onFreeing(true)}
        onRefresh={measurable.length > 0 ? () => Promise.all(settled.map(({ side }) => refresh(side))) : null}
      />
      {showsAll && <MachineCards sweeps={sweeps} />}
      {reply?.ok && <BreakdownBar memory={reply.memory} breakdown={reply.breakdown} />}
      {!showsAll && reply?.ok && <BudgetBar machine={machine} onTravel={onTravel} />}
      {reply?.ok && (
        <PressureAdvice
          pressure={reply.pressure}
          sessions={reply.sessions}
          onSleep={rowActions(own, panel).sleepAll}
        />
      )}
      {result && <Message {...result} onDismiss={() => setResult(null)} />}
      <Warnings texts={warnings} />
      {only?.isWithheld && <Placeholder role="status" icon={EyeOff} title="Not available" text={WITHHELD} />}
      {reply === null && !only?.isWithheld && <Waiting title="Measuring…" />}
      {reply?.ok === false && <SweepFailure machine={machine} reason={reply.reason} />}
      {(showsAll || reply?.ok) && <SweepList sweeps={sweeps} byMachine={showsAll} panel={panel} />}
      <LastSeen sweeps={sweeps} />
      {freeing && (
        <FreeSheet machine={machine} onFreed={() => refresh(own)} onClose={() => onFreeing(false)} />
      )}
    </>
  );
}

function SweepFailure({ machine, reason }: { machine: string; reason: string }) {
  const status = useMachine(machine);
  const lastSeen = useLastSeen();
  return (
    <Placeholder
      role="alert"
      tone="failure"
      icon={CircleAlert}
      title="Could not measure"
      text={lastSeen ? `${reason} It was ${lastSeen}.` : reason}
    >
      {status && isDown(status) && <ConnectButton machine={status} />}
    </Placeholder>
  );
}

/** The panel as a page of the phone. */
export function MemoryPage(props: Pick<Props, "machine" | "FreeSheet" | "onTravel">) {
  const frame = useRef<HTMLElement>(null);
  const [freeing, setFreeing] = useState(false);
  return (
    <section ref={frame} className="panel column" aria-label="Session memory" tabIndex={-1}>
      <MemoryPanel {...props} frame={frame} freeing={freeing} onFreeing={setFreeing} />
    </section>
  );
}
