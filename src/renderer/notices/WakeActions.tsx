import { ChevronDown, Sun } from "lucide-react";
import type { Notice } from "../../protocol/notices.ts";
import { wakeAll, wakeFromAfar } from "../sleep/waking.ts";
import { PopoverMenu } from "../ui/PopoverMenu.tsx";
import { usePending } from "../ui/use-pending.ts";

export function WakeActions({ nodes }: { nodes: NonNullable<Notice["wake"]> }) {
  const [waking, run] = usePending();
  const [only] = nodes;
  if (only && nodes.length === 1) {
    return (
      <button
        type="button"
        className="button banner-wake"
        aria-busy={waking}
        onClick={() => run(() => wakeFromAfar(only.nodeId, only.title))}
      >
        <span className="truncate">Wake “{only.title}”</span>
      </button>
    );
  }
  return (
    <>
      <PopoverMenu
        label="Put to sleep by the reaper"
        trigger={
          <button type="button" className="button">
            Wake one <ChevronDown />
          </button>
        }
      >
        {() =>
          nodes.map(({ nodeId, title }) => (
            <button
              key={nodeId}
              type="button"
              className="menu-item wake-item"
              onClick={() => wakeFromAfar(nodeId, title)}
            >
              <Sun className="muted" /> <span className="truncate">{title}</span>
            </button>
          ))
        }
      </PopoverMenu>
      <button
        type="button"
        className="button"
        aria-busy={waking}
        onClick={() => run(() => wakeAll(nodes.map(({ nodeId }) => nodeId)))}
      >
        Wake these {nodes.length}
      </button>
    </>
  );
}
