import { plural } from "../../protocol/format.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { describeGain, mergeReceipts } from "../../protocol/receipts.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { Titled } from "../supervisor/status.ts";
import { type Report, reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

type Outcome = { name: string; reply: Reply<Receipt> };

/** How each deed is worded. A sleep that is refused loses nothing, so among others it is only a warning. */
const DEEDS = {
  end: { toDo: "end", done: "Ended", after: "", partly: "failure" },
  delete: { toDo: "delete", done: "Deleted", after: "", partly: "failure" },
  sleep: { toDo: "put", done: "Put", after: " to sleep", partly: "warning" },
} as const;

/** A long command would push the reason, and the next survivor, out of sight. */
const shorten = (command: string) => command.replace(/^(.{20}).{2,}(.{24})$/su, "$1…$2");

/** What an ending left running, or has to warn of. */
export const leftoversOf = ({ survivors, warnings }: Receipt): string[] => [
  ...survivors.map(({ pid, command, why }) => `Still running: ${shorten(command)} (${pid}). ${why}`),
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

export function reportOn(deed: keyof typeof DEEDS, what: string, reply: Reply<Receipt>): Report {
  const { toDo, done, after } = DEEDS[deed];
  return reply.ok
    ? reportOnReceipt(`${done} ${what}${after}`, reply)
    : reportOnFailure(`Could not ${toDo} ${what}${after}`, reply);
}

export function reportOnSessions(deed: "end" | "sleep", outcomes: Outcome[]): Report {
  if (outcomes.length === 1 && outcomes[0]) return reportOn(deed, `“${outcomes[0].name}”`, outcomes[0].reply);
  const { toDo, done, after, partly } = DEEDS[deed];
  const all = `${plural(outcomes.length, "session")}${after}`;
  const receipts = outcomes.flatMap(({ reply }) => (reply.ok ? [reply] : []));
  const failures = outcomes.flatMap(({ name, reply }) => {
    if (reply.ok) return [];
    return deed === "end" ? `Could not end “${name}”. ${reply.reason}` : `“${name}”: ${reply.reason}`;
  });
  if (receipts.length === 0) return { tone: "failure", title: `Could not ${toDo} ${all}`, details: failures };
  if (failures.length === 0) return reportOnReceipt(`${done} ${all}`, mergeReceipts(receipts));
  const report = reportOnReceipt(`${done} ${receipts.length} of ${all}`, mergeReceipts(receipts));
  return { ...report, tone: partly, details: [...failures, ...(report.details ?? [])] };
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

/** All at once. Each one that fails is named, with its reason. */
export async function actOnEach(
  { supervisor }: Scope,
  deed: "end" | "sleep",
  sessions: Titled[],
  act: (session: SessionRef) => Promise<Reply<Receipt>>,
): Promise<Report> {
  const outcomes = sessions.map(async (each) => ({
    name: supervisor.nameOf(each),
    reply: await act(each.ref),
  }));
  return reportOnSessions(deed, await Promise.all(outcomes));
}
