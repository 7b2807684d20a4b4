import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import type { CommandName } from "../../protocol/commands.ts";
import { usePopover } from "./use-popover.ts";
import "./popover-menu.css";

type Props = {
  label: string;
  trigger: ReactNode;
  /** The command that opens it. */
  command?: CommandName;
  /** Mounted only while open. `leave` closes it after the focus was sent elsewhere. */
  children(leave: () => void): ReactNode;
};

/** A confirmation lies outside the list that asked for it. */
function keepOpenForDialog(event: Event) {
  if (event.target instanceof Element && event.target.closest(".dialog, .scrim")) event.preventDefault();
}

export function PopoverMenu({ label, trigger, command, children }: Props) {
  const { open, setOpen, leave, onCloseAutoFocus } = usePopover(command);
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
          onInteractOutside={keepOpenForDialog}
        >
          {children(leave)}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
