import { Hourglass, Moon, Pin, X } from "lucide-react";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { cancelFinishing } from "../actions/bulk-sleep.ts";
import { togglePin } from "../actions/nodes.ts";
import { type Status, titleOf } from "../supervisor/status.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { usePending } from "../ui/use-pending.ts";
import { useScope } from "../window/context.tsx";
import "./buttons.css";

export function SleepButton({ name, onSleep }: { name: string; onSleep(): Promise<void> }) {
  const [sleeping, run] = usePending();
  return (
    <IconButton
      icon={Moon}
      className="nodrag"
      label={`Sleep ${name}`}
      busy={sleeping}
      onClick={() => run(onSleep)}
    />
  );
}

export function PinButton({ node, onChanged }: { node: CanvasNode; onChanged?(): void }) {
  const scope = useScope();
  const { title, pinned } = node;
  async function toggle() {
    const reply = await togglePin(scope, node);
    if (reply.ok) onChanged?.();
  }
  return (
    <IconButton
      icon={Pin}
      className="nodrag pin"
      data-pinned={pinned}
      label={pinned ? `Unpin ${title}` : `Pin ${title} to keep it awake`}
      onClick={toggle}
    />
  );
}

export function CancelFinishing({ status, compact = false }: { status: Status; compact?: boolean }) {
  const scope = useScope();
  return (
    <button
      type="button"
      className="chip nodrag"
      aria-label={`Cancel finishing ${titleOf(status)}`}
      title="Finishing: it goes to sleep when its turn and its jobs end. Click to cancel."
      onClick={() => cancelFinishing(scope, [status])}
    >
      <Hourglass /> {!compact && "finishing"}
    </button>
  );
}

export function EndButton({ label, onEnd }: { label: string; onEnd(): Promise<void> }) {
  const [ending, run] = usePending();
  return (
    <IconButton icon={X} className="destructive" label={label} busy={ending} onClick={() => run(onEnd)} />
  );
}
