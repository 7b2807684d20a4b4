import { CircleAlert, LoaderCircle, Monitor, RefreshCw } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import { plural } from "../../protocol/format.ts";
import type { Session } from "../../protocol/sessions.ts";
import { call } from "../connection/connection.ts";
import { endMember, endStrays } from "../ending/process-requests.ts";
import { endSessions } from "../ending/requests.ts";
import { FreeSheet } from "../free/FreeSheet.tsx";
import { PressureAdvice } from "../sleep/PressureAdvice.tsx";
import { sleepSession, sleepSessions } from "../sleep/requests.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { Message, type Report } from "../ui/Message.tsx";
import { Notice } from "../ui/Notice.tsx";
import { showToast } from "../ui/toasts.ts";
import { travelTo, useActiveProject, useNavigation } from "../workspace/navigation.ts";
import { BreakdownBar } from "./BreakdownBar.tsx";
import type { RowActions } from "./list/actions.ts";
import { SweepList } from "./list/SweepList.tsx";
import { nameOf } from "./list/view.ts";
import { useReadings } from "./readings.ts";
import { describeTotal } from "./usage.ts";
import { useSweep } from "./use-sweep.ts";
import "./panel.css";

type Props = {
  machine: string;
  frame: RefObject<HTMLElement | null>;
  freeing: boolean;
  onFreeing(freeing: boolean): void;
  onTravel(): void;
};

export function MemoryPanel({ machine, frame, freeing, onFreeing, onTravel }: Props) {
  const { reply, sweeping, refresh } = useSweep(machine);
  const label = useReadings((readings) => readings[machine]?.label);
  const project = useActiveProject();
  const [result, setResult] = useState<Report | null>(null);
  const mounted = useRef(true);

  useEffect(
    () => () => {
      mounted.current = false;
    },
    [],
  );

  // A sweep can take away the button that had the focus: Refresh is disabled, and an ended row leaves.
  useEffect(() => {
    if (!sweeping && document.activeElement === document.body) frame.current?.focus();
  }, [sweeping, frame]);

  async function showResult(report: Report | null) {
    if (!report) return;
    if (!mounted.current) return showToast(report);
    setResult(report);
    await refresh();
  }

  const actions: RowActions = {
    travel(node) {
      onTravel();
      travelTo({ nodeId: node.id, projectId: node.projectId });
    },
    refresh,
    sleep: (session) => sleepSession(session.ref, nameOf(session)).then(showResult),
    sleepAll: (chosen) => sleepSessions(chosen, "asked").then(showResult),
    end: (chosen) =>
      endSessions(chosen.map((one) => ({ session: one.ref, name: nameOf(one) }))).then(showResult),
    endMember: (process, session) => endMember(machine, process, session.processes ?? []).then(showResult),
    endStrays: (strays) => endStrays(machine, strays).then(showResult),
    async adopt(session) {
      const name = nameOf(session);
      const adopted = await call("session.adopt", { session: session.ref, projectId: project?.id });
      if (!adopted.ok) {
        return showResult({ tone: "failure", title: `Could not adopt “${name}”`, details: [adopted.reason] });
      }
      travelTo(adopted);
      // The keyboard stays with the panel, where there may be more orphans to see to.
      useNavigation.setState({ focusNodeId: null });
      await showResult({ tone: "success", title: `“${name}” is now on the canvas.` });
    },
  };

  const sessions = reply?.ok ? reply.sessions : [];
  return (
    <>
      <header className="panel-header">
        <div className="panel-heading">
          <h2>Session memory</h2>
          <p className="panel-machine">
            <Monitor />{" "}
            <span className="truncate">{reply?.ok ? reply.machine : (label ?? "This machine")}</span>
          </p>
        </div>
        {sessions.length > 0 && <Total sessions={sessions} />}
        {reply?.ok && (
          <button type="button" className="button panel-free" onClick={() => onFreeing(true)}>
            Free memory…
          </button>
        )}
        <IconButton icon={RefreshCw} label="Refresh" busy={sweeping} disabled={sweeping} onClick={refresh} />
      </header>
      {reply?.ok && <BreakdownBar memory={reply.memory} breakdown={reply.breakdown} />}
      {reply?.ok && (
        <PressureAdvice pressure={reply.pressure} sessions={sessions} onSleep={actions.sleepAll} />
      )}
      {result && <Message {...result} onDismiss={() => setResult(null)} />}
      {reply?.ok && reply.warnings.map((warning) => <Message key={warning} tone="warning" title={warning} />)}
      {reply === null && <Notice role="status" icon={LoaderCircle} busy title="Measuring…" />}
      {reply?.ok === false && (
        <Notice
          role="alert"
          tone="failure"
          icon={CircleAlert}
          title="Could not measure"
          text={reply.reason}
        />
      )}
      {reply?.ok && <SweepList machine={machine} sweep={reply} actions={actions} />}
      {freeing && (
        <FreeSheet machine={machine} sessions={sessions} onFreed={refresh} onClose={() => onFreeing(false)} />
      )}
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
