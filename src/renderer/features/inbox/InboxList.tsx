import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type PointerEvent,
  type RefObject,
  useCallback,
  useEffect,
  useId,
  useRef,
} from "react";
import { ScopeProvider } from "../../window/context.tsx";
import { GROUPS } from "./groups.ts";
import { InboxRow } from "./InboxRow.tsx";
import type { Order } from "./use-order.ts";

const HEADING_HEIGHT = 32;
const ROW_HEIGHT = 76;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 8,
  PageUp: -8,
  End: 1e6,
  Home: -1e6,
};

type Props = { ref: RefObject<HTMLDivElement | null>; order: Order; onOpen(byKey: boolean): void };

export function InboxList({ ref, order, onOpen }: Props) {
  const { lines, sessions, byGroup, chosenKey } = order;
  const id = useId();
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => ref.current,
    // The virtualiser lays the lines out again whenever this function changes.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => (lines[index]?.heading ? HEADING_HEIGHT : ROW_HEIGHT),
    overscan: 1,
  });
  const items = virtualizer.getVirtualItems();
  const rows = lines.filter(({ key }) => sessions.has(key));
  /** For when the chosen one has ended. */
  const lastPlace = useRef(-1);
  const place = rows.findIndex(({ key }) => key === chosenKey);
  if (place >= 0) lastPlace.current = place;

  // The one that was chosen before the list was drawn.
  useEffect(() => {
    if (place > 0) virtualizer.scrollToIndex(lines.findIndex(({ key }) => key === chosenKey));
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return place >= 0 && onOpen(true);
    const from = place >= 0 ? place : Math.max(-1, lastPlace.current - (step > 0 ? 1 : 0));
    const next = rows[Math.max(0, Math.min(rows.length - 1, from + step))];
    if (!next) return;
    order.touch();
    order.choose(next.key);
    virtualizer.scrollToIndex(next === rows[0] ? 0 : lines.indexOf(next));
  }

  // A finger is over the list before it touches that, and goes on scrolling it after.
  const point = (isOver: boolean) => (event: PointerEvent) => {
    order.setPointedAt(isOver);
    if (event.pointerType !== "mouse") order.touch();
  };

  return (
    <div
      ref={ref}
      className="inbox-list"
      role="listbox"
      aria-label="Sessions"
      tabIndex={0}
      aria-activedescendant={items.some(({ key }) => key === chosenKey) ? `${id}chosen` : undefined}
      onKeyDown={onKeyDown}
    >
      <div
        style={{ height: virtualizer.getTotalSize() }}
        onPointerEnter={point(true)}
        onPointerLeave={point(false)}
      >
        {items.map(({ index, start, size }) => {
          const { key = "", heading } = lines[index] ?? {};
          const [listed, style] = [sessions.get(key), { top: start, height: size }];
          if (!listed)
            return (
              <div
                key={key}
                className={heading ? "inbox-line list-heading" : "inbox-line list-remark"}
                style={style}
                aria-hidden
              >
                {heading === "new" ? "New" : heading ? GROUPS[heading] : "This session has ended."}
                {heading && heading !== "new" && (
                  <span className="figure">{byGroup.get(heading)?.length ?? 0}</span>
                )}
              </div>
            );
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
            <div
              key={key}
              id={key === chosenKey ? `${id}chosen` : undefined}
              className="inbox-line"
              role="option"
              aria-selected={key === chosenKey}
              style={style}
              onClick={() => {
                order.choose(key);
                onOpen(false);
              }}
            >
              <ScopeProvider scope={listed.scope}>
                <InboxRow status={listed.status} />
              </ScopeProvider>
            </div>
          );
        })}
      </div>
    </div>
  );
}
