import { LoaderCircle, Unplug } from "lucide-react";
import { useCallback } from "react";
import { useStore } from "zustand";
import type { LinkState, MachineStatus } from "../../../protocol/machines.ts";
import type { CanvasNode, NodeState } from "../../../protocol/workspace.ts";
import { wakeOrAsk } from "../../actions/wake.ts";
import { useIsAway, useIsViewer, useMachine, useMachineName } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { Button } from "../../ui/Button.tsx";
import { ErrorBoundary } from "../../ui/ErrorBoundary.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";
import { ConnectButton, LINKS } from "../machine.tsx";
import { useMissedKeys } from "../terminal/gaps.tsx";
import { LiveTerminal } from "../terminal/LiveTerminal.tsx";
import { Composer } from "./Composer.tsx";
import { CrashNotice } from "./CrashNotice.tsx";
import { ExitedNode } from "./ExitedNode.tsx";
import { NodeHeader } from "./NodeHeader.tsx";
import { SleepingNode } from "./SleepingNode.tsx";
import { WaitingPrompts } from "./WaitingPrompts.tsx";
import "./node.css";

/** A node from close by. `nokey` keeps Shift-drag for selecting text, where it would select nodes. */
export function NodeWindow({ node }: { node: CanvasNode }) {
  const { sight } = useScope();
  const observe = useCallback((element: HTMLDivElement) => sight.observe(node.id, element), [sight, node.id]);
  return (
    <div ref={observe} className="node column raised nokey" data-state={node.state}>
      <NodeHeader node={node} />
      <div className="node-body nopan">
        <ErrorBoundary title="This terminal could not be drawn">
          <NodeContent node={node} />
        </ErrorBoundary>
      </div>
      <CrashNotice node={node} />
      <WaitingPrompts nodeId={node.id} />
      <Composer node={node} />
    </div>
  );
}

function NodeContent({ node }: { node: CanvasNode }) {
  const { id, state, session, conversation } = node;
  const isInterrupted = useStore(useScope().supervisor.interruptions, (all) => Boolean(all[session.run]));
  const isDetached = state === "unreachable" || (state === "live" && isInterrupted);
  useMissedKeys(id, session.run, !useIsViewer() && isDetached);
  if (state === "live")
    return <LiveTerminal key={session.run} nodeId={id} machine={session.machine} run={session.run} />;
  if (state === "asleep" || (state === "exited" && conversation))
    return <SleepingNode key={session.run} node={node} />;
  return <NodePlaceholder node={node} state={state} />;
}

const PASSING = { starting: "Starting…", ending: "Ending…" };

type Props = { node: CanvasNode; state: Exclude<NodeState, "live" | "asleep"> };

function NodePlaceholder({ node, state }: Props) {
  const { id: nodeId, session, note } = node;
  const scope = useScope();
  const status = useMachine(session.machine);
  const [isViewer, isAway] = [useIsViewer(), useIsAway()];
  // Its tab says why, once for all of them.
  if (isAway)
    return (
      <Placeholder
        icon={Unplug}
        title="Out of reach"
        text={isViewer ? null : "Typing is refused until it is back."}
      />
    );
  if (status && isDown(status)) return <LinkDown machine={status} nodeId={nodeId} />;
  if (state === "starting" || state === "ending")
    return <Placeholder icon={LoaderCircle} busy title={PASSING[state]} />;

  if (state === "exited") return <ExitedNode key={session.run} node={node} />;

  function tryAgain() {
    scope.navigation.focusTerminal(nodeId);
    return wakeOrAsk(scope, nodeId, "Still unreachable");
  }
  return (
    <Placeholder icon={Unplug} tone="warning" title="Unreachable" text={note}>
      {!isViewer && <Button onRun={tryAgain}>Try again</Button>}
    </Placeholder>
  );
}

function describeLink(link: LinkState, name: string): string {
  if (link === "connecting") return `Connecting to ${name}…`;
  if (link === "reconnecting") return `Reconnecting to ${name}…`;
  return link === "off" ? `Disconnected from ${name}` : `Could not connect to ${name}`;
}

/** Takes a terminal's place while its link is down, so that there is nothing to type into. */
function LinkDown({ machine, nodeId }: { machine: MachineStatus; nodeId: string }) {
  const { navigation } = useScope();
  const { link, reason } = machine;
  const isViewer = useIsViewer();
  const name = useMachineName(machine.id);
  const { icon, tone } = LINKS[link];
  const text = `${reason ? `${reason}\n` : ""}Moorage has ended nothing there. Typing is refused until the link is back.`;
  return (
    <Placeholder icon={icon} tone={tone} title={describeLink(link, name)} text={text}>
      {link !== "connecting" && !isViewer && (
        <ConnectButton machine={machine} onConnected={() => navigation.focusTerminal(nodeId)} />
      )}
    </Placeholder>
  );
}
