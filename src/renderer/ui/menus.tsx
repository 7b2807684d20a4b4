import type { LucideIcon } from "lucide-react";
import { DropdownMenu, Popover } from "radix-ui";
import type { ReactNode } from "react";
import { isInModal } from "./Modal.tsx";
import { type PopoverState, usePopover } from "./use-popover.ts";
import "./menus.css";

type Props = {
  label: string;
  className?: string;
  trigger: ReactNode;
  /** For an owner that opens it by other means too. */
  state?: PopoverState;
  /** Mounted only while open. `leave` closes it after the focus was sent elsewhere. */
  children: ReactNode | ((leave: () => void) => ReactNode);
};

export function PopoverMenu({ label, trigger, className = "popover-menu", state, children }: Props) {
  const own = usePopover();
  const { open, setOpen, leave, onCloseAutoFocus } = state ?? own;
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className={`floating menu nodrag ${className}`}
          aria-label={label}
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={onCloseAutoFocus}
          onInteractOutside={(event) => isInModal(event) && event.preventDefault()}
        >
          {typeof children === "function" ? children(leave) : children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** What a `DropdownMenu.Root` opens. */
export const MenuContent = (props: DropdownMenu.DropdownMenuContentProps) => (
  <DropdownMenu.Portal>
    <DropdownMenu.Content className="floating menu" collisionPadding={8} {...props} />
  </DropdownMenu.Portal>
);

type ItemProps = { icon: LucideIcon; label: string; hint?: string; tone?: "failure"; onSelect(): void };

export const MenuItem = ({ icon: Icon, label, hint, tone, onSelect }: ItemProps) => (
  <DropdownMenu.Item className={`menu-item ${tone ?? ""}`} onSelect={onSelect}>
    <Icon /> {label} {hint && <span className="menu-hint caption">{hint}</span>}
  </DropdownMenu.Item>
);
