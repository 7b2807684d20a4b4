import { useState } from "react";
import { formatBytes, formatDuration, plural } from "../../protocol/format.ts";
import type { FreeStep, LeftAlone } from "../../protocol/reclaiming.ts";
import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import { Message } from "../ui/Message.tsx";
import { bytesOf, describeShortfall, stepKey } from "./plan.ts";

const SECTIONS = [
  { action: "sleep", title: "Put to sleep", remark: "Nothing is lost." },
  {
    action: "end",
    title: "End strays",
    remark: "This cannot be undone, and one may be a job that you want.",
  },
] as const;

type Props = {
  steps: FreeStep[];
  warnings: string[];
  wantedBytes: number;
  leftAlone: LeftAlone[];
  onStart(steps: FreeStep[]): void;
  onCancel(): void;
};

export function FreePlan({ steps, warnings, wantedBytes, leftAlone, onStart, onCancel }: Props) {
  const [ticked, setTicked] = useState(() => steps.filter((step) => step.ticked));
  const tick = (changed: FreeStep, on: boolean) =>
    setTicked(steps.filter((step) => (step === changed ? on : ticked.includes(step))));
  const shortfall = describeShortfall(steps, wantedBytes);
  const endsStrays = ticked.some(({ action }) => action === "end");

  return (
    <>
      <div className="sheet-body">
        {[...(shortfall ? [shortfall] : []), ...warnings].map((warning) => (
          <Message key={warning} tone="warning" title={warning} />
        ))}
        {SECTIONS.map(({ action, title, remark }) => {
          const own = steps.filter((step) => step.action === action);
          return (
            own.length > 0 && (
              <section key={action} className="free-section">
                <p>
                  <strong>{title}.</strong> <span className="muted">{remark}</span>
                </p>
                <ul className="ending-list" aria-label={title}>
                  {own.map((step) => (
                    <li key={stepKey(step)}>
                      <label className="ending-line">
                        <input
                          type="checkbox"
                          checked={ticked.includes(step)}
                          onChange={(event) => tick(step, event.target.checked)}
                        />
                        <span className="ending-text truncate" title={step.title}>
                          {step.title}
                        </span>
                        <span className="muted truncate">
                          {step.action === "sleep"
                            ? `idle ${formatDuration(step.idleMs)}`
                            : `${plural(step.processes.length, "stray")} of ${step.name}`}
                        </span>
                        <MemoryFigure bytes={step.bytes} />
                      </label>
                    </li>
                  ))}
                </ul>
              </section>
            )
          );
        })}
        {leftAlone.length > 0 && (
          <details className="closing-group" open={!steps.some(({ action }) => action === "sleep")}>
            <summary>
              Agents left alone <span className="muted figure">{leftAlone.length}</span>
            </summary>
            <ul className="ending-list" aria-label="Agents left alone">
              {leftAlone.map(({ session, title, bytes, reason }) => (
                <li key={session.life}>
                  <div className="ending-line">
                    <span className="ending-text truncate">{title}</span>
                    <MemoryFigure bytes={bytes} />
                  </div>
                  <p className="closing-reason muted">{reason}</p>
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
      <div className="dialog-actions">
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
        <button
          type="button"
          className={`button figure ${endsStrays ? "destructive" : "primary"}`}
          disabled={ticked.length === 0}
          onClick={() => onStart(ticked)}
        >
          {ticked.length === 0 ? "Free" : `Free ${formatBytes(bytesOf(ticked))}`}
        </button>
      </div>
    </>
  );
}
