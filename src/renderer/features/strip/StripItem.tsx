import { LoaderCircle } from "lucide-react";
import { memo } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endNode } from "../../actions/end.ts";
import { CancelFinishing, EndButton } from "../../parts/buttons.tsx";
import { StatusMark, TURN_NAMES, UnreadMark } from "../../parts/marks.tsx";
import { useNodeStatus } from "../../supervisor/context.ts";
import { idleAgeOf } from "../../supervisor/status.ts";
import { Button } from "../../ui/Button.tsx";
import { useClock } from "../../ui/time.ts";
import { useScope } from "../../window/context.tsx";

type Props = { node: CanvasNode; detailed?: boolean; withProject?: boolean; onTravel?(): void };

export const StripItem = memo(function StripItem({ node, detailed = false, withProject, onTravel }: Props) {
  const scope = useScope();
  const status = useNodeStatus(node.id);
  const idleAge = useClock((nowMs) => (status ? idleAgeOf(status, nowMs) : null));
  const starting = node.state === "starting";
  const state = starting ? "starting" : status?.turn && TURN_NAMES[status.turn];
  const details = [status?.project, status?.agent?.label, state].filter(Boolean).join(" · ");
  const description = [node.title, details, idleAge && `idle ${idleAge}`, status?.unread && "unread"]
    .filter(Boolean)
    .join(" · ");

  function travel() {
    onTravel?.();
    scope.navigation.travelToNode(node);
  }

  return (
    <li className="strip-item" data-turn={status?.turn}>
      <Button className="strip-link" aria-label={`Go to ${description}`} title={description} onClick={travel}>
        {starting ? (
          <span className="mark">
            <LoaderCircle className="spinning" />
          </span>
        ) : (
          <StatusMark status={status} />
        )}
        <span className="strip-title truncate">{node.title}</span>
        <UnreadMark unread={status?.unread ?? null} />
        {detailed && <span className="strip-details muted truncate">{details}</span>}
        {withProject && <span className="strip-details muted truncate">{status?.project}</span>}
        {idleAge && <span className="muted figure">{idleAge}</span>}
      </Button>
      {status?.finishing && <CancelFinishing status={status} compact={!detailed} />}
      <EndButton label={`End the session of ${node.title}`} onEnd={() => endNode(scope, node)} />
    </li>
  );
});
