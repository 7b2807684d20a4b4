import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useRef } from "react";
import { LINE_HEIGHTS, type Line } from "./line.ts";

export function LineList({ lines, draw }: { lines: Line[]; draw(line: Line): ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    // The virtualiser lays the lines out again whenever this function changes.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => LINE_HEIGHTS[lines[index]?.kind ?? "note"],
    overscan: 6,
  });

  return (
    <div ref={scroller} className="line-list">
      <ul aria-label="Sessions and strays" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const line = lines[index];
          return (
            line && (
              <li
                key={line.key}
                data-kind={line.kind}
                aria-posinset={index + 1}
                aria-setsize={lines.length}
                style={{ top: start, height: size }}
              >
                {draw(line)}
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
