import type { FreeStep } from "../../../protocol/reclaiming.ts";
import { MemoryFigure } from "../../parts/figures.tsx";
import { ItemList } from "../../parts/ItemList.tsx";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { type Outcome, reportOnFreeing, stepKey } from "./freeing.ts";

export type Run = { steps: FreeStep[]; outcomes: Outcome[]; finished: boolean };

function describe({ step, reply }: Outcome): string {
  if (!reply.ok) return "left alone";
  if (step.action === "sleep") return "asleep";
  return reply.survivors.length > 0 ? "not all ended" : "ended";
}

type Props = { run: Run; onStop(): void; onDone(): void };

export function FreeProgress({ run: { steps, outcomes, finished }, onStop, onDone }: Props) {
  return (
    <>
      {finished ? (
        <Message {...reportOnFreeing(steps, outcomes)} />
      ) : (
        <label className="free-progress">
          <span className="truncate">
            Step {Math.min(outcomes.length + 1, steps.length)} of {steps.length}:{" "}
            {steps[outcomes.length]?.title}
          </span>
          <progress value={outcomes.length} max={steps.length} />
        </label>
      )}
      {outcomes.length > 0 && (
        <ItemList label="Receipt">
          {outcomes.map((outcome) => (
            <li key={stepKey(outcome.step)} className="item-line">
              <span className="item-text truncate">{outcome.step.title}</span>
              <span className="muted">{describe(outcome)}</span>
              {outcome.reply.ok && <MemoryFigure bytes={outcome.reply.freedBytes} />}
            </li>
          ))}
        </ItemList>
      )}
      <div className="dialog-actions row">
        <Button look={finished ? "primary" : ""} onClick={finished ? onDone : onStop}>
          {finished ? "Done" : "Stop"}
        </Button>
      </div>
    </>
  );
}
