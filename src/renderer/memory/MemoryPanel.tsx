import { LoaderCircle } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { FreeSheet } from "../free/FreeSheet.tsx";
import { nameOfMachine, useMachines } from "../machines/machines.ts";
import { PressureAdvice } from "../sleep/PressureAdvice.tsx";
import { Message, type Report } from "../ui/Message.tsx";
import { Notice } from "../ui/Notice.tsx";
import { showToast } from "../ui/toasts.ts";
import { BreakdownBar } from "./BreakdownBar.tsx";
import { SweepList } from "./list/SweepList.tsx";
import { MachineCards } from "./MachineCards.tsx";
import { PanelHeader } from "./PanelHeader.tsx";
import { rowActions } from "./row-actions.ts";
import { SweepFailure } from "./SweepFailure.tsx";
import { type Measurement, useMeasurements } from "./use-measurements.ts";
import "./panel.css";

type Props = {
  machine: string;
  frame: RefObject<HTMLElement | null>;
  freeing: boolean;
  onFreeing(freeing: boolean): void;
  onTravel(): void;
};

function warningsOf({ reply, cpuFailure }: Measurement): string[] {
  const ofCpu = cpuFailure === null ? [] : [`CPU could not be measured. ${cpuFailure}`];
  return reply?.ok ? [...reply.warnings, ...ofCpu] : [];
}

export function MemoryPanel({ machine, frame, freeing, onFreeing, onTravel }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const machines = useMachines(useShallow(({ all }) => (showsAll ? all.map(({ id }) => id) : [machine])));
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
    if (!mounted.current) return showToast(report);
    setResult(report);
    await Promise.all(changed.map(refresh));
  }

  const actions = rowActions({ onTravel, refresh, showResult });
  const warnings = measurements.flatMap((each) =>
    warningsOf(each).map((warning) => (showsAll ? `${nameOfMachine(each.machine)}: ${warning}` : warning)),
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
      {reply === null && <Notice role="status" icon={LoaderCircle} busy title="Measuring…" />}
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
