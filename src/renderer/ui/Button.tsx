import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import { type ComponentProps, useState } from "react";

/** Runs one piece of work at a time, so that a double click does not do it twice. */
export function usePending(): [pending: boolean, run: (work: () => Promise<unknown>) => Promise<void>] {
  const [pending, setPending] = useState(false);
  async function run(work: () => Promise<unknown>) {
    if (pending) return;
    setPending(true);
    try {
      await work();
    } finally {
      setPending(false);
    }
  }
  return [pending, run];
}

/** `onRun` is a click that takes a while: the button is busy, and deaf, until that is done. */
type Common = ComponentProps<"button"> & { onRun?(): Promise<unknown> };

/** `look` adds classes to a button's own, and `className` replaces them. */
type Props = Common & { look?: string; busyText?: string };

export function Button({ look = "", onRun, busyText, children, ...rest }: Props) {
  const [pending, run] = usePending();
  const running = onRun && { "aria-busy": pending, onClick: () => run(onRun) };
  return (
    <button type="button" className={`button ${look}`} {...rest} {...running}>
      {(pending && busyText) || children}
    </button>
  );
}

type Face = { icon: LucideIcon; label: string };
type IconProps = Common & Face & { keys?: string; busy?: boolean };

export function IconButton({ icon: Icon, label, keys, onRun, className = "", busy, ...rest }: IconProps) {
  const [pending, run] = usePending();
  const spins = busy ?? pending;
  return (
    <Tooltip.Root>
      {/* A tooltip opened by focus would swallow the Esc that is meant for the panel or dialog around it. */}
      <Tooltip.Trigger asChild onFocus={(event) => event.preventDefault()}>
        <button
          type="button"
          className={`icon-button ${className}`}
          aria-label={label}
          aria-busy={spins}
          onClick={onRun && (() => run(onRun))}
          {...rest}
        >
          {spins ? <LoaderCircle className="spinning" /> : <Icon />}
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

/** In a narrow window only its icon is left. */
export const ShrinkingButton = ({ icon: Icon, label, ...rest }: Props & Face) => (
  <Button look="quiet" aria-label={label} title={label} {...rest}>
    <Icon /> <span className="when-wide">{label}</span>
  </Button>
);
