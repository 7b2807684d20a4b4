import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import type { Session } from "../../protocol/sessions.ts";
import { type RowActions, SessionRow } from "./SessionRow.tsx";

const ROW_HEIGHT = 54;

export function SessionList({ sessions, actions }: { sessions: Session[]; actions: RowActions }) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const largestBytes = Math.max(1, ...sessions.map((session) => session.memoryBytes ?? 0));

  return (
    <div ref={scroller} className="session-list">
      <ul aria-label="Sessions" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const session = sessions[index];
          return (
            session && (
              <li
                key={`${session.socket}/${session.name}/${session.ref.life}`}
                ref={virtualizer.measureElement}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={sessions.length}
                style={{ top: start }}
              >
                <SessionRow session={session} largestBytes={largestBytes} actions={actions} />
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
