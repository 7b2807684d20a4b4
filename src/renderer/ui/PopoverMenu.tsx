import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { isInModal } from "./Modal.tsx";
import { type PopoverState, usePopover } from "./use-popover.ts";
import "./popover-menu.css";

type Props = {
  label: string;
  trigger: ReactNode;
  /** For an owner that opens it by other means too. */
  state?: PopoverState;
  /** Mounted only while open. `leave` closes it after the focus was sent elsewhere. */
  children(leave: () => void): ReactNode;
};

export function PopoverMenu({ label, trigger, state, children }: Props) {
  const own = usePopover();
  const { open, setOpen, leave, onCloseAutoFocus } = state ?? own;
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating menu popover-menu nodrag"
          aria-label={label}
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={onCloseAutoFocus}
          onInteractOutside={(event) => isInModal(event) && event.preventDefault()}
        >
          {children(leave)}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
