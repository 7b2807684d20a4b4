import { formatBytes, plural } from "../../../protocol/format.ts";
import { bytesOf, mergeReceipts } from "../../../protocol/receipts.ts";
import type { FreeOutcome } from "../../../protocol/sessions.ts";
import type { FreeStep } from "../../../protocol/verdicts.ts";
import { leftoversOf } from "../../actions/reports.ts";
import type { Report } from "../../ui/Message.tsx";

export function stepKey(step: FreeStep): string {
  if (step.action === "sleep") return step.session.run;
  return `${step.name}/${step.action === "end" ? step.processes[0]?.pid : step.agent.pid}`;
}

export function reportOnFreeing(planned: FreeStep[], outcomes: FreeOutcome[]): Report {
  const receipts = outcomes.flatMap(({ reply }) => (reply.ok ? [reply] : []));
  const receipt = mergeReceipts(receipts);
  const skipped = planned.length - outcomes.length;
  const details = [
    ...outcomes.flatMap(({ step, reply }) => (reply.ok ? [] : `“${step.title}”: ${reply.reason}`)),
    ...leftoversOf(receipt),
    ...(skipped > 0 ? [`Stopped with ${plural(skipped, "step")} left.`] : []),
  ];
  if (receipts.length === 0) return { tone: "failure", title: "Nothing was freed.", details };
  const freed =
    receipt.freedBytes === null
      ? "What was freed could not be measured"
      : `Freed ${formatBytes(receipt.freedBytes)}`;
  return {
    tone: details.length > 0 ? "warning" : "success",
    title: `${freed}. The plan expected ${formatBytes(bytesOf(planned))}.`,
    details,
  };
}
