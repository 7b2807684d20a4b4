import { ChevronDown, Sun } from "lucide-react";
import type { Notice } from "../../../protocol/notices.ts";
import { wakeAll, wakeOrReport } from "../../actions/wake.ts";
import { PopoverMenu } from "../../ui/PopoverMenu.tsx";
import { usePending } from "../../ui/use-pending.ts";
import { useScope } from "../../window/context.tsx";

export function WakeActions({ nodes }: { nodes: NonNullable<Notice["wake"]> }) {
  const scope = useScope();
  const [waking, run] = usePending();
  const [only] = nodes;
  if (only && nodes.length === 1) {
    return (
      <button
        type="button"
        className="button banner-wake"
        aria-busy={waking}
        onClick={() => run(() => wakeOrReport(scope, only.nodeId, only.title))}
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
              onClick={() => wakeOrReport(scope, nodeId, title)}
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
        onClick={() =>
          run(() =>
            wakeAll(
              scope,
              nodes.map(({ nodeId }) => nodeId),
            ),
          )
        }
      >
        Wake these {nodes.length}
      </button>
    </>
  );
}
