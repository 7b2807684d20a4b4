import { plural } from "../../../protocol/format.ts";
import type { Session, Sweep } from "../../../protocol/sessions.ts";
import { isOursToSleep } from "../../actions/sleep.ts";
import { useIsViewer, useNames, useWorkspace } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { describeHeld, whyNoneSleeps } from "./pressure.ts";

type Props = Pick<Sweep, "pressure" | "sessions"> & { onSleep(sessions: Session[]): Promise<void> };

export function PressureAdvice({ pressure, sessions, onSleep }: Props) {
  const nodes = useWorkspace((workspace) => workspace.nodes);
  const [isViewer, names] = [useIsViewer(), useNames()];
  if (pressure === null) return null;
  const due = sessions.filter(({ verdict }) => verdict.action === "sleep");
  if (due.length > 0 || sessions.length === 0) {
    const next = due.length > 0 ? ` The reaper is about to put ${describeHeld(due)} to sleep.` : "";
    return <Message tone="warning" title="Memory is short" details={[`${pressure}${next}`]} />;
  }

  const pinned = new Set<string | null>(nodes.filter((node) => node.pinned).map(({ id }) => id));
  const idleAgents = sessions.filter(
    (session) =>
      session.agent && isOursToSleep(session) && !session.sleepRefusal && !pinned.has(session.nodeId),
  );
  return (
    <Message
      tone="warning"
      title={`Memory is short, and the reaper must keep ${describeHeld(sessions)}`}
      details={[pressure, ...whyNoneSleeps(sessions)]}
    >
      {!isViewer && idleAgents.length > 0 && (
        <Button title={idleAgents.map(names.of).join("\n")} onRun={() => onSleep(idleAgents)}>
          Sleep {plural(idleAgents.length, "idle agent")}
        </Button>
      )}
    </Message>
  );
}
