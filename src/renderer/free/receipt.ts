import { formatBytes, plural } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import type { FreeStep } from "../../protocol/reclaiming.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import { leftoversOf } from "../ending/reports.ts";
import type { Report } from "../ui/Message.tsx";
import { bytesOf } from "./plan.ts";

export type Outcome = { step: FreeStep; reply: Reply<Receipt> };

export function reportOnFreeing(planned: FreeStep[], outcomes: Outcome[]): Report {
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
