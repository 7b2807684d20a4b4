import { useRef, useState } from "react";
import { type FreeSheetSlot, MemoryPanel } from "./MemoryPanel.tsx";
import "./narrow-panel.css";

type Props = { machine: string; FreeSheet: FreeSheetSlot; onTravel(): void };

/** The panel as a page of the phone. */
export function MemoryPage(props: Props) {
  const frame = useRef<HTMLElement>(null);
  const [freeing, setFreeing] = useState(false);
  return (
    <section ref={frame} className="panel" aria-label="Session memory" tabIndex={-1}>
      <MemoryPanel {...props} frame={frame} freeing={freeing} onFreeing={setFreeing} />
    </section>
  );
}
