import { useCallback, useEffect, useRef, useState } from "react";

export type PopoverState = ReturnType<typeof usePopover>;

export function usePopover() {
  const [open, setOpen] = useState(false);
  const focusMoved = useRef(false);
  const opener = useRef<Element | null>(null);

  /** For a key or a menu, in place of the trigger. */
  function toggle() {
    if (!open) opener.current = document.activeElement;
    setOpen(!open);
  }

  /** Closes without handing the focus back to the trigger, since it has gone somewhere better. */
  const leave = useCallback(() => {
    focusMoved.current = true;
    setOpen(false);
  }, []);

  // Radix does not count a click as one outside where its mouse events are stopped.
  useEffect(() => {
    if (!open) return;
    focusMoved.current = false;
    const onPress = ({ target }: PointerEvent) =>
      target instanceof Element &&
      target.closest("[data-stops-mouse]") &&
      !target.closest("[aria-expanded=true]") &&
      leave();
    document.addEventListener("pointerdown", onPress, { capture: true });
    return () => document.removeEventListener("pointerdown", onPress, { capture: true });
  }, [open, leave]);

  /** After `toggle`, the focus returns to where it was, and not to a trigger that nobody pressed. */
  function onCloseAutoFocus(event: Event) {
    const before = opener.current;
    opener.current = null;
    if (focusMoved.current || before) event.preventDefault();
    if (!focusMoved.current && before instanceof HTMLElement && document.activeElement === document.body)
      before.focus({ preventScroll: true });
  }
  return { open, setOpen, toggle, leave, onCloseAutoFocus };
}
