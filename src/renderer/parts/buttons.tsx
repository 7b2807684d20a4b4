import { Hourglass, type LucideIcon, Moon, Pin, X } from "lucide-react";
import { COMMANDS, type CommandName } from "../../protocol/commands.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { cancelFinishing } from "../actions/bulk-sleep.ts";
import { togglePin } from "../actions/nodes.ts";
import { useMayChange, useNames } from "../supervisor/context.ts";
import type { Status } from "../supervisor/status.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { useIsAllowed, useScope, useShortcutOf } from "../window/context.tsx";
import "./buttons.css";

export const SleepButton = ({ name, onSleep }: { name: string; onSleep(): Promise<void> }) => (
  <IconButton icon={Moon} className="nodrag" label={`Sleep ${name}`} onRun={onSleep} />
);

export function PinButton({ node, onChanged }: { node: CanvasNode; onChanged?(): void }) {
  const scope = useScope();
  const { title, pinned } = node;
  if (!useMayChange()) return null;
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

export function CancelFinishing({ status }: { status: Status }) {
  const [scope, name] = [useScope(), useNames().of(status)];
  if (!useMayChange())
    return (
      <span className="chip">
        <Hourglass /> finishing
      </span>
    );
  return (
    <Button
      className="chip nodrag"
      aria-label={`Cancel finishing ${name}`}
      title="Finishing: it goes to sleep when its turn and its jobs end. Click to cancel."
      onClick={() => cancelFinishing(scope, [status])}
    >
      <Hourglass /> finishing
    </Button>
  );
}

export const EndButton = ({ label, onEnd }: { label: string; onEnd(): Promise<void> }) => (
  <IconButton icon={X} className="destructive" label={label} onRun={onEnd} />
);

type CommandProps = { command: CommandName; icon: LucideIcon; label?: string; disabled?: boolean };

/** Runs a command, and shows its keys. */
export function CommandButton({ command, label = COMMANDS[command].label, ...rest }: CommandProps) {
  const shortcutOf = useShortcutOf();
  const { commands } = useScope();
  if (!useIsAllowed(command)) return null;
  return (
    <IconButton label={label} keys={shortcutOf(command)} onClick={() => commands.run(command)} {...rest} />
  );
}
