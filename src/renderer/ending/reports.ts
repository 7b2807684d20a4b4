import { plural } from "../../protocol/format.ts";
import { describeGain, mergeReceipts } from "../../protocol/receipts.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Report } from "../ui/Message.tsx";

const DONE = { end: "Ended", delete: "Deleted" };

/** What an ending left running, or has to warn of. */
export const leftoversOf = ({ survivors, warnings }: Receipt): string[] => [
  ...survivors.map(({ pid, command, why }) => `Still running: ${command} (${pid}). ${why}`),
  ...warnings,
];

export function reportOnReceipt(done: string, receipt: Receipt): Report {
  const details = leftoversOf(receipt);
  return {
    tone: details.length > 0 ? "warning" : "success",
    title: `${done}: ${describeGain(receipt)}.`,
    details,
    more: {
      summary: "What ended",
      lines: receipt.endedProcesses.map(({ pid, command }) => `${command} (${pid})`),
    },
  };
}

export function reportOn(verb: keyof typeof DONE, what: string, reply: Reply<Receipt>): Report {
  if (!reply.ok) return { tone: "failure", title: `Could not ${verb} ${what}`, details: [reply.reason] };
  return reportOnReceipt(`${DONE[verb]} ${what}`, reply);
}

export function reportOnSessions(outcomes: { name: string; reply: Reply<Receipt> }[]): Report {
  const all = plural(outcomes.length, "session");
  const receipts = outcomes.flatMap(({ reply }) => (reply.ok ? [reply] : []));
  const failures = outcomes.flatMap(({ name, reply }) =>
    reply.ok ? [] : [`Could not end “${name}”. ${reply.reason}`],
  );
  if (receipts.length === 0) return { tone: "failure", title: `Could not end ${all}`, details: failures };
  if (failures.length === 0) return reportOnReceipt(`Ended ${all}`, mergeReceipts(receipts));
  const report = reportOnReceipt(`Ended ${receipts.length} of ${all}`, mergeReceipts(receipts));
  return { ...report, tone: "failure", details: [...failures, ...(report.details ?? [])] };
}

/** The request can succeed although no process is gone, and then nothing may be called ended. */
export function reportOnProcesses(what: string, reply: Reply<Receipt>): Report {
  if (!reply.ok || (reply.endedProcesses.length > 0 && reply.survivors.length === 0)) {
    return reportOn("end", what, reply);
  }
  const report = reportOnReceipt(`Ended only part of ${what}`, reply);
  return reply.endedProcesses.length > 0
    ? report
    : { ...report, tone: "warning", title: "Nothing was ended." };
}
