import { CircleAlert } from "lucide-react";
import { type ComponentType, type RefObject, useEffect, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { ConnectButton } from "../../parts/machine.tsx";
import { useMachine, useMachines } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { Message, type Report, Warnings } from "../../ui/Message.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope } from "../../window/context.tsx";
import { BreakdownBar } from "./BreakdownBar.tsx";
import { BudgetBar } from "./BudgetBar.tsx";
import { LastSeen } from "./LastSeen.tsx";
import { rowActions } from "./list/row-actions.ts";
import { SweepList } from "./list/SweepList.tsx";
import { PressureAdvice } from "./PressureAdvice.tsx";
import { MachineCards, PanelHeader } from "./summaries.tsx";
import { type Measurement, useMeasurements } from "./use-measurements.ts";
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
  const latest = useLatest();
  const [gone] = useState(latest.begin);

  const only = showsAll ? undefined : measurements.find((measurement) => measurement.machine === machine);
  const reply = only?.reply;
  const settled = measurements.filter(({ sweeping }) => !sweeping);

  // A sweep can take away the button that had the focus: Refresh is disabled, and an ended row leaves.
  useEffect(() => {
    if (settled.length > 0 && document.activeElement === document.body) frame.current?.focus();
  }, [settled.length, frame]);

  async function showResult(report: Report | null, changed: string[]) {
    if (!report) return;
    if (gone.aborted) return scope.toasts.show(report);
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
        sweeping={settled.length === 0}
        onShowAll={setShowsAll}
        onFree={() => onFreeing(true)}
        onRefresh={() => Promise.all(settled.map((each) => refresh(each.machine)))}
      />
      {showsAll && <MachineCards measurements={measurements} />}
      {reply?.ok && <BreakdownBar memory={reply.memory} breakdown={reply.breakdown} />}
      {!showsAll && reply?.ok && <BudgetBar machine={machine} onTravel={onTravel} />}
      {reply?.ok && (
        <PressureAdvice pressure={reply.pressure} sessions={reply.sessions} onSleep={actions.sleepAll} />
      )}
      {result && <Message {...result} onDismiss={() => setResult(null)} />}
      <Warnings texts={warnings} />
      {reply === null && <Waiting title="Measuring…" />}
      {reply?.ok === false && <SweepFailure machine={machine} reason={reply.reason} />}
      {(showsAll || reply?.ok) && (
        <SweepList measurements={measurements} byMachine={showsAll} actions={actions} />
      )}
      <LastSeen machines={machines} />
      {freeing && (
        <FreeSheet machine={machine} onFreed={() => refresh(machine)} onClose={() => onFreeing(false)} />
      )}
    </>
  );
}

function SweepFailure({ machine, reason }: { machine: string; reason: string }) {
  const status = useMachine(machine);
  return (
    <Placeholder role="alert" tone="failure" icon={CircleAlert} title="Could not measure" text={reason}>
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
