import { LoaderCircle, Power, Unplug } from "lucide-react";
import type { NodeState } from "../../protocol/workspace.ts";
import { callOrReport } from "../connection/connection.ts";
import { LinkNotice } from "../machines/LinkNotice.tsx";
import { isDown, useMachine } from "../machines/machines.ts";
import { Notice } from "../ui/Notice.tsx";
import { usePending } from "../ui/use-pending.ts";
import { focusTerminal } from "../workspace/navigation.ts";

const PASSING = { starting: "Starting…", ending: "Ending…" };

const RESTING = {
  exited: { icon: Power, title: "Exited", action: "Restart", failure: "Could not restart the terminal" },
  unreachable: { icon: Unplug, title: "Unreachable", action: "Try again", failure: "Still unreachable" },
};

type Props = {
  nodeId: string;
  machine: string;
  state: Exclude<NodeState, "live" | "asleep">;
  note: string | null;
};

export function NodeNotice({ nodeId, machine, state, note }: Props) {
  const [pending, run] = usePending();
  const status = useMachine(machine);
  if (status && isDown(status)) return <LinkNotice machine={status} nodeId={nodeId} />;
  if (state === "starting" || state === "ending")
    return <Notice icon={LoaderCircle} busy title={PASSING[state]} />;

  const { icon, title, action, failure } = RESTING[state];
  async function wake() {
    focusTerminal(nodeId);
    await callOrReport(failure, "node.wake", { nodeId });
  }
  return (
    <Notice icon={icon} tone={state === "unreachable" ? "warning" : undefined} title={title} text={note}>
      <button type="button" className="button" disabled={pending} onClick={() => run(wake)}>
        {action}
      </button>
    </Notice>
  );
}
