import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { icon: LucideIcon; label: string; keys?: string; busy?: boolean };

export function IconButton({ icon: Icon, label, keys, busy = false, className = "", ...rest }: Props) {
  return (
    <Tooltip.Root>
      {/* A tooltip opened by focus would swallow the Esc that is meant for the panel or dialog around it. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <button
          type="button"
          className={`icon-button ${className}`}
          aria-label={label}
          aria-busy={busy}
          {...rest}
        >
          {busy ? <LoaderCircle className="spinning" /> : <Icon />}
        </button>
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tooltip" sideOffset={6} collisionPadding={8}>
          {label}
          {keys && <span className="tooltip-keys">{keys}</span>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
