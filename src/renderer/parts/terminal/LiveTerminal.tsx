import { ExternalLink, Unplug } from "lucide-react";
import { type KeyboardEvent, useCallback, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { closeFind } from "../../actions/nodes.ts";
import { takeComposition } from "../../actions/prompts.ts";
import { useConnection, useIsViewer, useStatuses } from "../../supervisor/context.ts";
import type { Interruption } from "../../supervisor/supervisor.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useNavigation, useScope } from "../../window/context.tsx";
import { isWriting } from "../../window/selection.ts";
import { FindBar } from "./FindBar.tsx";
import { GapNotice, isResumeKey } from "./gaps.tsx";
import { TerminalScreen } from "./terminal-screen.ts";
import "./terminal.css";

/** Holds an xterm and a stream for as long as it is mounted. An interrupted stream waits for the user. */
export function LiveTerminal({ nodeId, machine, run }: { nodeId: string; machine: string; run: string }) {
  const { supervisor, navigation } = useScope();
  const { interruptions } = supervisor;
  const isViewer = useIsViewer();
  const interruption = useStore(interruptions, (all) => all[run]);
  const setInterruption = useCallback(
    (next: Interruption | null) => interruptions.setState({ [run]: next }),
    [interruptions, run],
  );

  if (!interruption)
    return (
      <AttachedTerminal
        key={String(isViewer)}
        {...{ nodeId, machine, run, isViewer }}
        onInterrupted={setInterruption}
      />
    );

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
  isViewer: boolean;
  onInterrupted(interruption: Interruption): void;
};

function AttachedTerminal({ nodeId, machine, run, isViewer, onInterrupted }: Props) {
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
    const opened = new TerminalScreen(scope, host.current, { machine, nodeId, run, isViewer });
    screen.current = opened;
    // Panned out of view, a terminal lost the keyboard. It takes it back unless something else has it.
    if (scope.selection.getState().currentId === nodeId && document.activeElement === document.body)
      opened.focus();
    return () => opened.dispose();
  }, [scope, nodeId, machine, run, isViewer]);

  useEffect(() => {
    if (client) return screen.current?.attach(client, nodeId, onInterrupted);
  }, [client, nodeId, onInterrupted]);

  useEffect(() => {
    if (!wantsFocus) return;
    if (!isWriting()) screen.current?.focus();
    scope.navigation.focusTerminal(null);
  }, [scope, wantsFocus]);

  // What was typed ahead of a shell is no prompt. It goes in as the keys that it was.
  const isAhead = useStore(scope.supervisor.compositions, (all) => Boolean(all[nodeId]?.isForShell));
  const isUp = useStatuses(({ byNode }) => {
    const status = byNode.get(nodeId);
    return status?.ref.run === run && !status.isAgentStarting;
  });
  useEffect(() => {
    if (!isAhead || !isUp || !client) return;
    const hadKeyboard = isWriting();
    screen.current?.type(takeComposition(scope, nodeId).replaceAll("\n", "\r"));
    if (hadKeyboard) screen.current?.focus();
  }, [scope, nodeId, client, isAhead, isUp]);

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
