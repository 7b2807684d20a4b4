import { useState } from "react";
import { formatBytes, formatDuration, plural } from "../../../protocol/format.ts";
import type { OutputOf } from "../../../protocol/operations.ts";
import { cautionsAmong, IMPORT_TERMS } from "../../../protocol/outside-text.ts";
import { bytesOf } from "../../../protocol/receipts.ts";
import type { FreeStep } from "../../../protocol/verdicts.ts";
import { namePorts } from "../../actions/end-wording.ts";
import { joinFacts, MemoryFigure } from "../../parts/figures.tsx";
import { FoldedItemList, ItemList } from "../../parts/ItemList.tsx";
import { Button } from "../../ui/Button.tsx";
import { Warnings } from "../../ui/Message.tsx";
import { stepKey } from "./freeing.ts";

const SECTIONS = [
  { action: "sleep", title: "Put to sleep", remark: "Nothing is lost." },
  { action: "import", title: "Bring in from outside", remark: IMPORT_TERMS },
  {
    action: "end",
    title: "End strays",
    remark: "This cannot be undone, and one may be a job that you want.",
  },
] as const;

function describe(step: FreeStep): string {
  if (step.action === "sleep") return `idle ${formatDuration(step.idleMs)}`;
  return step.action === "import"
    ? `in ${step.name}`
    : `${plural(step.processes.length, "stray")} of ${step.origin ?? step.name}`;
}

const describeStrays = ({ ports, commands }: Extract<FreeStep, { action: "end" }>): string =>
  joinFacts(ports.length > 0 && namePorts(ports), ...commands);

type Props = OutputOf<"free.plan"> & {
  onStart(steps: FreeStep[]): void;
  onCancel(): void;
};

export function FreePlan({ steps, warnings, shortfall, expectedBytes, leftAlone, onStart, onCancel }: Props) {
  const [ticked, setTicked] = useState(() => steps.filter((step) => step.ticked));
  const tick = (changed: FreeStep, on: boolean) =>
    setTicked(steps.filter((step) => (step === changed ? on : ticked.includes(step))));
  const offersImports = steps.some(({ action }) => action === "import");
  const none = offersImports
    ? "None of Moorage’s own agents can be put to sleep. Those outside are brought in only if you tick them."
    : "Nothing can be freed safely: no agent is idle, unwatched and resumable.";
  const lack = expectedBytes > 0 ? shortfall : none;
  const cautions = cautionsAmong(ticked.flatMap((step) => (step.action === "import" ? step.agent : [])));
  const endsStrays = ticked.some(({ action }) => action === "end");

  return (
    <>
      <div className="sheet-body column">
        <Warnings texts={[...(lack ? [lack] : []), ...warnings]} />
        {SECTIONS.map(({ action, title, remark }) => {
          const own = steps.filter((step) => step.action === action);
          return (
            own.length > 0 && (
              <section key={action} className="free-section">
                <p>
                  <strong>{title}.</strong> <span className="muted">{remark}</span>
                </p>
                <ItemList label={title}>
                  {own.map((step) => (
                    <li key={stepKey(step)}>
                      <label className="item-line">
                        <input
                          type="checkbox"
                          checked={ticked.includes(step)}
                          onChange={(event) => tick(step, event.target.checked)}
                        />
                        <span className="item-text item-name">{step.title}</span>
                        <span className="item-name muted">{describe(step)}</span>
                        <MemoryFigure bytes={step.bytes} />
                      </label>
                      {step.action === "end" && (
                        <p className="item-reason muted truncate" title={step.commands.join("\n")}>
                          {describeStrays(step)}
                        </p>
                      )}
                    </li>
                  ))}
                </ItemList>
              </section>
            )
          );
        })}
        <FoldedItemList
          label="Agents left alone"
          count={leftAlone.length}
          open={!steps.some(({ action }) => action === "sleep")}
        >
          {leftAlone.map(({ session, title, bytes, reason }) => (
            <li key={session.run}>
              <div className="item-line">
                <span className="item-text item-name">{title}</span>
                <MemoryFigure bytes={bytes} />
              </div>
              <p className="item-reason muted">{reason}</p>
            </li>
          ))}
        </FoldedItemList>
      </div>
      <Warnings texts={cautions} />
      <div className="dialog-actions row">
        <Button onClick={onCancel}>Cancel</Button>
        <Button
          look={`figure ${endsStrays ? "destructive" : "primary"}`}
          disabled={ticked.length === 0}
          onClick={() => onStart(ticked)}
        >
          {ticked.length === 0 ? "Free" : `Free ${formatBytes(bytesOf(ticked))}`}
        </Button>
      </div>
    </>
  );
}
