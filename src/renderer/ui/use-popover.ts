import { useCallback, useEffect, useRef, useState } from "react";
import type { CommandName } from "../../protocol/commands.ts";
import { useCommand } from "../commands/registry.ts";

/** The open state of a popover that floats over the canvas. `command` toggles it. */
export function usePopover(command?: CommandName) {
  const [open, setOpen] = useState(false);
  const focusMoved = useRef(false);
  const opener = useRef<Element | null>(null);
  useCommand(command, () => {
    if (!open) opener.current = document.activeElement;
    setOpen(!open);
  });

  /** Closes without handing the focus back to the trigger, since it has gone somewhere better. */
  const leave = useCallback(() => {
    focusMoved.current = true;
    setOpen(false);
  }, []);

  // The canvas stops its mouse events, and Radix does not count a stopped click as one outside.
  useEffect(() => {
    if (!open) return;
    focusMoved.current = false;
    const onPress = ({ target }: PointerEvent) =>
      target instanceof Element &&
      target.closest(".canvas") &&
      !target.closest("[aria-expanded=true]") &&
      leave();
    document.addEventListener("pointerdown", onPress, { capture: true });
    return () => document.removeEventListener("pointerdown", onPress, { capture: true });
  }, [open, leave]);

  /** After a command, the focus returns to where it was, and not to a trigger that nobody pressed. */
  function onCloseAutoFocus(event: Event) {
    const before = opener.current;
    opener.current = null;
    if (focusMoved.current || before) event.preventDefault();
    if (!focusMoved.current && before instanceof HTMLElement && document.activeElement === document.body)
      before.focus({ preventScroll: true });
  }
  return { open, setOpen, leave, onCloseAutoFocus };
}
