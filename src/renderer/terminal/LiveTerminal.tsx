import { ExternalLink, Unplug } from "lucide-react";
import { useCallback, useEffect, useRef } from "react";
import { create } from "zustand";
import { useSelection } from "../canvas/selection.ts";
import { useConnection } from "../connection/connection.ts";
import { FindBar } from "../find/FindBar.tsx";
import { closeFind, useFinding } from "../find/finding.ts";
import { useMachines } from "../machines/machines.ts";
import { Notice } from "../ui/Notice.tsx";
import { focusTerminal, useNavigation } from "../workspace/navigation.ts";
import { type Interruption, TerminalScreen } from "./terminal-screen.ts";
import "./terminal.css";

/** By run. They outlast the terminal, so that panning back to it does not take it from another program. */
const useInterruptions = create<Record<string, Interruption | null>>(() => ({}));

// A failure belongs to the connection, and the link, that it happened on. The next one gets its own try.
function forgetFailures(): void {
  const lasting = Object.entries(useInterruptions.getState()).filter(([, last]) => last?.why === "elsewhere");
  useInterruptions.setState(Object.fromEntries(lasting), true);
}
useConnection.subscribe(forgetFailures);
useMachines.subscribe(forgetFailures);

/** Holds an xterm and a stream for as long as it is mounted. An interrupted stream waits for the user. */
export function LiveTerminal({ nodeId, machine, life }: { nodeId: string; machine: string; life: string }) {
  const interruption = useInterruptions((interruptions) => interruptions[life]);
  const setInterruption = useCallback(
    (next: Interruption | null) => useInterruptions.setState({ [life]: next }),
    [life],
  );

  if (!interruption)
    return <AttachedTerminal nodeId={nodeId} machine={machine} onInterrupted={setInterruption} />;

  const elsewhere = interruption.why === "elsewhere";
  function attachAgain() {
    setInterruption(null);
    focusTerminal(nodeId);
  }
  return (
    <div className="terminal-interrupted">
      <Notice
        icon={elsewhere ? ExternalLink : Unplug}
        title={elsewhere ? "Opened elsewhere" : "Detached"}
        text={interruption.reason}
      >
        <button type="button" className="button" onClick={attachAgain}>
          Attach again
        </button>
      </Notice>
    </div>
  );
}

type Props = { nodeId: string; machine: string; onInterrupted(interruption: Interruption): void };

function AttachedTerminal({ nodeId, machine, onInterrupted }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const screen = useRef<TerminalScreen>(null);
  const client = useConnection((connection) => connection.client);
  const wantsFocus = useNavigation((navigation) => navigation.focusNodeId === nodeId);
  const finding = useFinding((state) => state.nodeId === nodeId);

  useEffect(() => () => closeFind(nodeId), [nodeId]);

  useEffect(() => {
    if (!host.current) return;
    const opened = new TerminalScreen(host.current, machine);
    screen.current = opened;
    // Panned out of view, a terminal lost the keyboard. It takes it back unless something else has it.
    if (useSelection.getState().currentId === nodeId && document.activeElement === document.body)
      opened.focus();
    return () => opened.dispose();
  }, [nodeId, machine]);

  useEffect(() => {
    if (client) return screen.current?.attach(client, nodeId, onInterrupted);
  }, [client, nodeId, onInterrupted]);

  useEffect(() => {
    if (!wantsFocus) return;
    // The rest of a name that is being typed must not land in a shell.
    if (!(document.activeElement instanceof HTMLInputElement)) screen.current?.focus();
    focusTerminal(null);
  }, [wantsFocus]);

  return (
    <>
      <div ref={host} className="terminal-host" data-connected={client !== null} />
      {finding && <FindBar nodeId={nodeId} />}
    </>
  );
}
