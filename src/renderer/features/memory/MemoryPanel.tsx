import { CircleAlert } from "lucide-react";
import { type ComponentType, type RefObject, useEffect, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { ConnectButton } from "../../parts/machine.tsx";
import { useMachine, useMachines } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { Message, type Report } from "../../ui/Message.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";
import { BreakdownBar } from "./BreakdownBar.tsx";
import { rowActions } from "./list/row-actions.ts";
import { SweepList } from "./list/SweepList.tsx";
import { MachineCards } from "./MachineCards.tsx";
import { PanelHeader } from "./PanelHeader.tsx";
import { PressureAdvice } from "./PressureAdvice.tsx";
import { type Measurement, useMeasurements } from "./use-measurements.ts";
import "./panel.css";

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

function warningsOf({ reply, cpuFailure }: Measurement): string[] {
  const ofCpu = cpuFailure === null ? [] : [`CPU could not be measured. ${cpuFailure}`];
  return reply?.ok ? [...reply.warnings, ...ofCpu] : [];
}

export function MemoryPanel({ machine, FreeSheet, frame, freeing, onFreeing, onTravel }: Props) {
  const scope = useScope();
  const [showsAll, setShowsAll] = useState(false);
  const machines = useMachines(useShallow((all) => (showsAll ? all.map(({ id }) => id) : [machine])));
  const { measurements, refresh } = useMeasurements(machines);
  const [result, setResult] = useState<Report | null>(null);
  const mounted = useRef(true);

  const own = measurements.find((measurement) => measurement.machine === machine);
  const only = showsAll ? undefined : own;
  const reply = only?.reply;
  const resting = measurements.filter(({ sweeping }) => !sweeping);

  useEffect(
    () => () => {
      mounted.current = false;
    },
    [],
  );

  // A sweep can take away the button that had the focus: Refresh is disabled, and an ended row leaves.
  useEffect(() => {
    if (resting.length > 0 && document.activeElement === document.body) frame.current?.focus();
  }, [resting.length, frame]);

  async function showResult(report: Report | null, changed: string[]) {
    if (!report) return;
    if (!mounted.current) return scope.toasts.show(report);
    setResult(report);
    await Promise.all(changed.map(refresh));
  }

  const actions = rowActions(scope, { onTravel, refresh, showResult });
  const warnings = measurements.flatMap((each) =>
    warningsOf(each).map((warning) =>
      showsAll ? `${scope.supervisor.nameOfMachine(each.machine)}: ${warning}` : warning,
    ),
  );

  return (
    <>
      <PanelHeader
        only={only}
        sweeping={resting.length === 0}
        onShowAll={setShowsAll}
        onFree={() => onFreeing(true)}
        onRefresh={() => Promise.all(resting.map((each) => refresh(each.machine)))}
      />
      {showsAll && <MachineCards measurements={measurements} />}
      {reply?.ok && <BreakdownBar memory={reply.memory} breakdown={reply.breakdown} />}
      {reply?.ok && (
        <PressureAdvice pressure={reply.pressure} sessions={reply.sessions} onSleep={actions.sleepAll} />
      )}
      {result && <Message {...result} onDismiss={() => setResult(null)} />}
      {warnings.map((warning) => (
        <Message key={warning} tone="warning" title={warning} />
      ))}
      {reply === null && <Waiting title="Measuring…" />}
      {reply?.ok === false && (
        <SweepFailure machine={machine} reason={reply.reason} onConnected={() => refresh(machine)} />
      )}
      {(showsAll || reply?.ok) && (
        <SweepList measurements={measurements} byMachine={showsAll} actions={actions} />
      )}
      {freeing && (
        <FreeSheet machine={machine} onFreed={() => refresh(machine)} onClose={() => onFreeing(false)} />
      )}
    </>
  );
}

type FailureProps = { machine: string; reason: string; onConnected(): void };

function SweepFailure({ machine, reason, onConnected }: FailureProps) {
  const status = useMachine(machine);
  return (
    <Placeholder role="alert" tone="failure" icon={CircleAlert} title="Could not measure" text={reason}>
      {status && isDown(status) && <ConnectButton machine={status} onConnected={onConnected} />}
    </Placeholder>
  );
}
