import { useRef, useState } from "react";
import { MemoryPanel } from "../memory/MemoryPanel.tsx";
import { showPage } from "./view.ts";
import "./narrow-panel.css";

export function MemoryPage({ machine }: { machine: string }) {
  const frame = useRef<HTMLElement>(null);
  const [freeing, setFreeing] = useState(false);
  return (
    <section ref={frame} className="panel" aria-label="Session memory" tabIndex={-1}>
      <MemoryPanel
        machine={machine}
        frame={frame}
        freeing={freeing}
        onFreeing={setFreeing}
        onTravel={() => showPage("terminal")}
      />
    </section>
  );
}
