import { plural } from "../../../protocol/format.ts";
import type { Closing } from "../../../protocol/status.ts";
import { withAction } from "../../actions/bulk-sleep.ts";
import { FoldedItemList } from "../../parts/ItemList.tsx";
import { AgentTurn } from "../../parts/marks.tsx";
import { useNames, useStatuses } from "../../supervisor/context.ts";
import { idOf } from "../../supervisor/status.ts";
import type { Answer } from "../../window/confirmation.ts";
import { Confirmation } from "./Confirmation.tsx";

const HEADINGS: [Closing["action"], string][] = [
  ["close", "Put to sleep now"],
  ["defer", "Put to sleep when their turn and jobs end"],
  ["keep", "Left alone"],
];

function summarise(targets: Closing[]): string {
  const machines = [...new Set(targets.map(({ machine }) => machine))].join(", ");
  const deferred = withAction(targets, "defer").length;
  const later = ` ${plural(deferred, "busy session is", "busy sessions are")} marked as finishing, which you can cancel.`;
  return `On ${machines}. Each node stays, and wakes on demand.${deferred > 0 ? later : ""}`;
}

export function BulkSleepConfirmation({ plan, answer }: { plan: Closing[]; answer(given: Answer): void }) {
  const targets = plan.filter(({ action }) => action !== "keep");
  const count = plural(targets.length, "session");
  return (
    <Confirmation
      title={`Put ${count} to sleep?`}
      summary={summarise(targets)}
      action={`Sleep ${count}`}
      harmless
      answer={answer}
    >
      {HEADINGS.map(([which, heading]) => {
        const own = withAction(plan, which);
        return (
          <FoldedItemList key={which} label={heading} count={own.length} open={which !== "keep"}>
            {own.map((step) => (
              <Step key={idOf(step.ref)} step={step} />
            ))}
          </FoldedItemList>
        );
      })}
    </Confirmation>
  );
}

function Step({ step }: { step: Closing }) {
  const [id, name] = [idOf(step.ref), useNames().of(step)];
  const status = useStatuses(({ all }) => all.find((one) => one.id === id));
  return (
    <li>
      <div className="item-line">
        <span className="item-text item-name">{name}</span>
        {status && <AgentTurn agent={status.agent} turn={status.turn} />}
        <span className="item-note muted truncate">{step.machine}</span>
      </div>
      {step.action !== "close" && <p className="item-reason muted">{step.reason}</p>}
    </li>
  );
}
