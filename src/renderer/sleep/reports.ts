import { plural } from "../../protocol/format.ts";
import { mergeReceipts } from "../../protocol/receipts.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import { reportOnReceipt } from "../ending/reports.ts";
import type { Report } from "../ui/Message.tsx";

export const reportOnSleep = (name: string, reply: Reply<Receipt>): Report =>
  reply.ok
    ? reportOnReceipt(`Put “${name}” to sleep`, reply)
    : { tone: "failure", title: `Could not put “${name}” to sleep`, details: [reply.reason] };

export function reportOnSleeps(outcomes: { name: string; reply: Reply<Receipt> }[]): Report {
  if (outcomes.length === 1 && outcomes[0]) return reportOnSleep(outcomes[0].name, outcomes[0].reply);
  const all = plural(outcomes.length, "session");
  const receipts = outcomes.flatMap(({ reply }) => (reply.ok ? [reply] : []));
  const refusals = outcomes.flatMap(({ name, reply }) => (reply.ok ? [] : `“${name}”: ${reply.reason}`));
  if (receipts.length === 0)
    return { tone: "failure", title: `Could not put ${all} to sleep`, details: refusals };
  if (refusals.length === 0) return reportOnReceipt(`Put ${all} to sleep`, mergeReceipts(receipts));
  const report = reportOnReceipt(`Put ${receipts.length} of ${all} to sleep`, mergeReceipts(receipts));
  return { ...report, tone: "warning", details: [...refusals, ...(report.details ?? [])] };
}
