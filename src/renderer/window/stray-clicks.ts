/** Longer than any system's double click, and shorter than it takes to read a new control. */
const REPEAT_MS = 600;
const SAME_PLACE_PX = 6;

const buttonOf = ({ target }: Event) =>
  target instanceof Element ? target.closest("button, [role=menuitem]") : null;

/**
 * A click on a button may put something else under the pointer: the next row's cross, Stop in place of Free, or
 * a dialog's own button. A second click that comes at once was meant for the first button, and is dropped.
 */
export function dropStrayClicks(signal: AbortSignal): void {
  let last: { button: Element; click: MouseEvent } | null = null;
  let isDropping = false;

  function onPointerDown(event: PointerEvent): void {
    isDropping =
      last !== null &&
      buttonOf(event) !== last.button &&
      event.timeStamp - last.click.timeStamp < REPEAT_MS &&
      Math.hypot(event.clientX - last.click.clientX, event.clientY - last.click.clientY) < SAME_PLACE_PX;
  }

  function onAny(event: MouseEvent): void {
    // A click that a key made has no count.
    const isClick = event.type === "click";
    if (isClick && event.detail === 0) return;
    const button = isDropping ? last?.button : buttonOf(event);
    if (isClick) last = button ? { button, click: event } : null;
    if (!isDropping) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const options = { capture: true, signal };
  window.addEventListener("pointerdown", onPointerDown, options);
  for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick"] as const)
    window.addEventListener(type, onAny, options);
}
