import type { FreeOutcome } from "../../../protocol/sessions.ts";
import type { FreeStep } from "../../../protocol/verdicts.ts";
import { MemoryFigure } from "../../parts/figures.tsx";
import { ItemList } from "../../parts/ItemList.tsx";
import { Button } from "../../ui/Button.tsx";
import { Message, type Report } from "../../ui/Message.tsx";
import { stepKey } from "./freeing.ts";

export type Run = { steps: FreeStep[]; outcomes: FreeOutcome[]; report: Report | null };

function describe({ step, reply }: FreeOutcome): string {
  if (!reply.ok) return "left alone";
  if (step.action !== "end") return "asleep";
  return reply.survivors.length > 0 ? "not all ended" : "ended";
}

type Props = { run: Run; onStop(): void; onDone(): void };

export function FreeProgress({ run: { steps, outcomes, report }, onStop, onDone }: Props) {
  const done = new Set(outcomes.map(({ step }) => stepKey(step)));
  const next = steps.find((step) => !done.has(stepKey(step)));
  return (
    <>
      {report ? (
        <Message {...report} />
      ) : (
        <label className="free-progress">
          <span className="truncate">
            Step {Math.min(outcomes.length + 1, steps.length)} of {steps.length}: {next?.title}
          </span>
          <progress value={outcomes.length} max={steps.length} />
        </label>
      )}
      {outcomes.length > 0 && (
        <ItemList label="Receipt">
          {outcomes.map((outcome) => (
            <li key={stepKey(outcome.step)} className="item-line">
              <span className="item-text item-name">{outcome.step.title}</span>
              <span className="muted">{describe(outcome)}</span>
              {outcome.reply.ok && <MemoryFigure bytes={outcome.reply.freedBytes} />}
            </li>
          ))}
        </ItemList>
      )}
      <div className="dialog-actions row">
        <Button look={report ? "primary" : ""} onClick={report ? onDone : onStop}>
          {report ? "Done" : "Stop"}
        </Button>
      </div>
    </>
  );
}
