import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useRef } from "react";
import { LINE_HEIGHTS } from "./line.ts";
import type { PlacedLine } from "./machine-lines.ts";

export function LineList({ lines, draw }: { lines: PlacedLine[]; draw(placed: PlacedLine): ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    // The virtualiser lays the lines out again whenever this function changes.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => LINE_HEIGHTS[lines[index]?.line.kind ?? "note"],
    overscan: 6,
  });

  return (
    <div ref={scroller} className="line-list">
      <ul aria-label="Sessions and strays" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const placed = lines[index];
          return (
            placed && (
              <li
                key={placed.key}
                data-kind={placed.line.kind}
                aria-posinset={index + 1}
                aria-setsize={lines.length}
                style={{ top: start, height: size }}
              >
                {draw(placed)}
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
