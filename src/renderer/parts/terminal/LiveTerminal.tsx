import { ExternalLink, Unplug } from "lucide-react";
import { type KeyboardEvent, useCallback, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { closeFind } from "../../actions/nodes.ts";
import { useConnection } from "../../supervisor/context.ts";
import type { Interruption } from "../../supervisor/supervisor.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useNavigation, useScope } from "../../window/context.tsx";
import { FindBar } from "./FindBar.tsx";
import { GapNotice, isResumeKey } from "./gaps.tsx";
import { TerminalScreen } from "./terminal-screen.ts";
import "./terminal.css";

/** Holds an xterm and a stream for as long as it is mounted. An interrupted stream waits for the user. */
export function LiveTerminal({ nodeId, machine, run }: { nodeId: string; machine: string; run: string }) {
  const { supervisor, navigation } = useScope();
  const { interruptions } = supervisor;
  const interruption = useStore(interruptions, (all) => all[run]);
  const setInterruption = useCallback(
    (next: Interruption | null) => interruptions.setState({ [run]: next }),
    [interruptions, run],
  );

  if (!interruption)
    return <AttachedTerminal nodeId={nodeId} machine={machine} run={run} onInterrupted={setInterruption} />;

  const elsewhere = interruption.why === "elsewhere";
  function attachAgain() {
    setInterruption(null);
    navigation.focusTerminal(nodeId);
  }
  return (
    <div className="terminal-interrupted">
      <Placeholder
        icon={elsewhere ? ExternalLink : Unplug}
        title={elsewhere ? "Opened elsewhere" : "Detached"}
        text={interruption.reason}
      >
        <Button onClick={attachAgain}>Attach again</Button>
      </Placeholder>
    </div>
  );
}

type Props = {
  nodeId: string;
  machine: string;
  run: string;
  onInterrupted(interruption: Interruption): void;
};

function AttachedTerminal({ nodeId, machine, run, onInterrupted }: Props) {
  const scope = useScope();
  const host = useRef<HTMLDivElement>(null);
  const screen = useRef<TerminalScreen>(null);
  const client = useConnection((connection) => connection.client);
  const wantsFocus = useNavigation((navigation) => navigation.focusNodeId === nodeId);
  const hasGap = useStore(scope.supervisor.gaps, (gaps) => gaps[run]);
  const findsHere = useStore(scope.finding, (state) => state.nodeId === nodeId);

  useEffect(() => () => closeFind(scope, nodeId), [scope, nodeId]);

  useEffect(() => {
    if (!host.current) return;
    const opened = new TerminalScreen(scope, host.current, { machine, run });
    screen.current = opened;
    // Panned out of view, a terminal lost the keyboard. It takes it back unless something else has it.
    if (scope.selection.getState().currentId === nodeId && document.activeElement === document.body)
      opened.focus();
    return () => opened.dispose();
  }, [scope, nodeId, machine, run]);

  useEffect(() => {
    if (client) return screen.current?.attach(client, nodeId, onInterrupted);
  }, [client, nodeId, onInterrupted]);

  useEffect(() => {
    if (!wantsFocus) return;
    // The rest of a name that is being typed must not land in a shell.
    if (!(document.activeElement instanceof HTMLInputElement)) screen.current?.focus();
    scope.navigation.focusTerminal(null);
  }, [scope, wantsFocus]);

  function resume() {
    scope.supervisor.gaps.setState({ [run]: false });
    screen.current?.focus();
  }
  function resumeByKey(event: KeyboardEvent) {
    if (!hasGap || !isResumeKey(event)) return;
    event.preventDefault();
    event.stopPropagation();
    resume();
  }

  return (
    <>
      <div className="live-terminal column" onKeyDownCapture={resumeByKey}>
        <div className="terminal-room">
          <div ref={host} className="terminal-host" data-connected={client !== null} />
        </div>
        {hasGap && <GapNotice onResume={resume} />}
      </div>
      {findsHere && <FindBar nodeId={nodeId} />}
    </>
  );
}
