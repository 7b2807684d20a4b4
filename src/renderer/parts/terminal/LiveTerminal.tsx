import { ArrowDownToLine, ExternalLink, Unplug } from "lucide-react";
import { type KeyboardEvent, useCallback, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { closeFind } from "../../actions/nodes.ts";
import { takeComposition } from "../../actions/prompts.ts";
import { useConnection, useIsViewer, useStatuses } from "../../supervisor/context.ts";
import type { Interruption } from "../../supervisor/supervisor.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useNavigation, useScope, useSelection } from "../../window/context.tsx";
import { isWriting } from "../../window/selection.ts";
import { FindBar } from "./FindBar.tsx";
import { GapNotice, isResumeKey } from "./gaps.tsx";
import type { History } from "./history/history.ts";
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
  const [history, setHistory] = useState<History | null>(null);
  const [isInHistory, setInHistory] = useState(false);
  const client = useConnection((connection) => connection.client);
  const wantsFocus = useNavigation((navigation) => navigation.focusNodeId === nodeId);
  const hasGap = useStore(scope.supervisor.gaps, (gaps) => gaps[run]);
  const findsHere = useStore(scope.finding, (state) => state.nodeId === nodeId);

  useEffect(() => () => closeFind(scope, nodeId), [scope, nodeId]);

  useEffect(() => {
    if (!host.current) return;
    const opened = new TerminalScreen(scope, host.current, { machine, nodeId, run, isViewer }, setInHistory);
    screen.current = opened;
    setHistory(opened.history);
    return () => opened.dispose();
  }, [scope, nodeId, machine, run, isViewer]);

  // It may have lost the keyboard by being out of view, or have been given it back. It takes it from nothing else.
  const offer = useSelection(({ currentId, keyboardOffers }) =>
    currentId === nodeId ? keyboardOffers : null,
  );
  useEffect(() => {
    if (offer !== null && document.activeElement === document.body) screen.current?.focus();
  }, [offer]);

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

  function leaveHistory() {
    history?.close();
    screen.current?.focus();
  }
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
          {isInHistory && (
            <Button look="small leave-history" onClick={leaveHistory}>
              <ArrowDownToLine /> Latest
            </Button>
          )}
        </div>
        {hasGap && <GapNotice onResume={resume} />}
      </div>
      {findsHere && history && <FindBar nodeId={nodeId} history={history} />}
    </>
  );
}
