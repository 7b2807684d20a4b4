import { formatBytes } from "../../../protocol/format.ts";
import type { Memory } from "../../../protocol/memory.ts";
import type { Breakdown, Sweep } from "../../../protocol/sessions.ts";
import { MemoryFigure } from "../../parts/figures.tsx";
import { usageOf } from "./usage.ts";
import "./breakdown.css";

const PARTS: { part: keyof Breakdown; label: string; hint: string }[] = [
  { part: "sessionBytes", label: "Sessions", hint: "Every session, with the members that left its tree" },
  { part: "strayBytes", label: "Strays", hint: "Processes that outlived their session" },
  {
    part: "outsideBytes",
    label: "Outside agents",
    hint: "Your agents in other terminals, with their MCP servers and daemons",
  },
  { part: "tmuxBytes", label: "tmux", hint: "Its servers, scrollback and clients" },
  { part: "moorageBytes", label: "Moorage", hint: "The supervisor and the app" },
  { part: "otherBytes", label: "Everything else", hint: "Other programs and the system" },
];

function describeSwap(swap: Memory["swap"]): string {
  if (swap === null) return "Swap not measured";
  if (swap.totalBytes === 0) return "No swap";
  return `Swap ${formatBytes(swap.usedBytes)} / ${formatBytes(swap.totalBytes)}`;
}

export function BreakdownBar({ memory, breakdown }: Pick<Sweep, "memory" | "breakdown">) {
  if (!memory) return <p className="breakdown muted">The machine’s memory could not be measured.</p>;
  return (
    <section className="breakdown" aria-label="Memory in use">
      <p className="breakdown-heading row figure">
        <span>
          <strong>{usageOf(memory).text}</strong> in use
        </span>
        {memory.limited && (
          <span className="chip" title="The total is this container’s limit, not the machine’s RAM.">
            container limit
          </span>
        )}
        <span className="breakdown-swap">{describeSwap(memory.swap)}</span>
      </p>
      {breakdown ? (
        <Parts breakdown={breakdown} totalBytes={memory.totalBytes} />
      ) : (
        <p className="muted">What holds it could not be measured.</p>
      )}
    </section>
  );
}

function Parts({ breakdown, totalBytes }: { breakdown: Breakdown; totalBytes: number }) {
  return (
    <>
      <div className="breakdown-bar" aria-hidden>
        {PARTS.map((each) => ({ ...each, bytes: breakdown[each.part] ?? 0 }))
          .filter(({ bytes }) => bytes > 0)
          .map(({ part, label, bytes }) => (
            <span
              key={part}
              data-part={part}
              title={`${label}: ${formatBytes(bytes)}`}
              style={{ width: `${(100 * bytes) / totalBytes}%` }}
            />
          ))}
      </div>
      <dl className="breakdown-legend">
        {PARTS.map(({ part, label, hint }) => (
          <div key={part} title={hint}>
            <dt>
              <span data-part={part} /> {label}
            </dt>
            <dd>
              <MemoryFigure bytes={breakdown[part]} />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
