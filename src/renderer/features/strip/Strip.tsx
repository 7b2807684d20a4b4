import { ChevronDown } from "lucide-react";
import { memo, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { endNode } from "../../actions/end.ts";
import { CancelFinishing, EndButton } from "../../parts/buttons.tsx";
import { joinFacts } from "../../parts/figures.tsx";
import { Mark, StatusMark, TURN_NAMES, UnreadMark } from "../../parts/marks.tsx";
import { useNodeStatus, useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { idleAgeOf } from "../../supervisor/status.ts";
import { Button } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { useClock } from "../../ui/time.ts";
import { useScope } from "../../window/context.tsx";
import { BulkSleepButtons, WakeAllButton } from "./bulk-buttons.tsx";
import "./strip.css";

const LEAST_ITEM_WIDTH = 164;
const OVERFLOW_WIDTH = 128;

const isLive = ({ state }: CanvasNode) => state === "live" || state === "starting";

function fitting(count: number, width: number): number {
  if (count * LEAST_ITEM_WIDTH <= width) return count;
  return Math.max(0, Math.floor((width - OVERFLOW_WIDTH) / LEAST_ITEM_WIDTH));
}

/** `children` come before its own buttons. */
export function Strip({ children }: { children: ReactNode }) {
  const live = useWorkspace((workspace) => workspace.nodes).filter(isLive);
  const room = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const element = room.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);

  const shown = fitting(live.length, width);
  const hasNamesake = (node: CanvasNode) =>
    live.some(({ title, projectId }) => title === node.title && projectId !== node.projectId);
  return (
    <nav className="strip" aria-label="Live sessions">
      <div ref={room} className="strip-room row">
        {live.length === 0 && <p className="list-remark">Nothing is live.</p>}
        <ul className="strip-items row">
          {live.slice(0, shown).map((node) => (
            <StripItem key={node.id} node={node} withProject={hasNamesake(node)} />
          ))}
        </ul>
        {shown < live.length && <Overflow nodes={live.slice(shown)} />}
      </div>
      {children}
      <WakeAllButton />
      <BulkSleepButtons disabled={live.length === 0} />
    </nav>
  );
}

function Overflow({ nodes }: { nodes: CanvasNode[] }) {
  const waiting = useStatuses(({ byNode }) => nodes.some(({ id }) => byNode.get(id)?.turn === "needs-you"));
  const unread = useStatuses(({ byNode }) => nodes.map(({ id }) => byNode.get(id)?.unread).find(Boolean));
  return (
    <PopoverMenu
      label="More live sessions"
      trigger={
        <Button look="small quiet figure">
          {waiting && <Mark state="needs-you" />}
          {nodes.length} more <UnreadMark unread={unread ?? null} /> <ChevronDown />
        </Button>
      }
    >
      {(leave) => (
        <ul className="strip-overflow">
          {nodes.map((node) => (
            <StripItem key={node.id} node={node} onTravel={leave} detailed />
          ))}
        </ul>
      )}
    </PopoverMenu>
  );
}

type Props = { node: CanvasNode; detailed?: boolean; withProject?: boolean; onTravel?(): void };

const StripItem = memo(function StripItem({ node, detailed = false, withProject, onTravel }: Props) {
  const scope = useScope();
  const status = useNodeStatus(node.id);
  const idleAge = useClock((nowMs) => (status ? idleAgeOf(status, nowMs) : null));
  const starting = node.state === "starting";
  const state = starting ? "starting" : status?.turn && TURN_NAMES[status.turn];
  const details = joinFacts(status?.project, status?.agent?.label, state);
  const description = joinFacts(
    node.title,
    details,
    idleAge && `idle ${idleAge}`,
    status?.unread && "unread",
  );

  function travel() {
    onTravel?.();
    scope.navigation.travelToNode(node);
  }

  return (
    <li className="strip-item" data-turn={status?.turn}>
      <Button
        className="strip-link row"
        aria-label={`Go to ${description}`}
        title={description}
        onClick={travel}
      >
        {starting ? <Mark state="starting" /> : <StatusMark status={status} />}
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
