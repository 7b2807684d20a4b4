import { ChevronDown } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { TurnMark, UnreadMark } from "../../parts/marks.tsx";
import { useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { BulkSleepButtons, WakeAllButton } from "./bulk-buttons.tsx";
import { StripItem } from "./StripItem.tsx";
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
      <div ref={room} className="strip-room">
        {live.length === 0 && <p className="list-remark">Nothing is live.</p>}
        <ul className="strip-items">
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
          {waiting && <TurnMark turn="needs-you" />}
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
