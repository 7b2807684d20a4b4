import type { Client } from "../../../protocol/client.ts";
import { formatBytes, plural } from "../../../protocol/format.ts";
import { mergeReceipts } from "../../../protocol/receipts.ts";
import type { FreeStep } from "../../../protocol/reclaiming.ts";
import type { Reply } from "../../../protocol/reply.ts";
import type { Receipt } from "../../../protocol/sessions.ts";
import { leftoversOf } from "../../actions/reports.ts";
import type { Report } from "../../ui/Message.tsx";

export const bytesOf = (steps: FreeStep[]): number => steps.reduce((sum, { bytes }) => sum + bytes, 0);

/** Null when sleeping alone reaches the amount. Strays are not safe, so they never count towards it. */
export function describeShortfall(steps: FreeStep[], wantedBytes: number): string | null {
  const safeBytes = bytesOf(steps.filter(({ action }) => action === "sleep"));
  if (safeBytes >= wantedBytes) return null;
  return safeBytes === 0
    ? "Nothing can be freed safely: no agent is idle, unwatched and resumable."
    : `Only ${formatBytes(safeBytes)} of ${formatBytes(wantedBytes)} can be freed safely.`;
}

export const stepKey = (step: FreeStep): string =>
  step.action === "sleep" ? step.session.life : `${step.name}/${step.processes[0]?.pid}`;

/** One step at a time, so that the rest can still be stopped. The supervisor judges each again. */
export async function* carryOut(
  call: Client["call"],
  machine: string,
  steps: FreeStep[],
  stop: AbortSignal,
): AsyncGenerator<Outcome> {
  for (const step of steps) {
    if (stop.aborted) return;
    const reply =
      step.action === "sleep"
        ? await call("session.sleep", { session: step.session, mode: "freeing" })
        : await call("processes.end", { machine, kind: "strays", processes: step.processes });
    yield { step, reply };
  }
}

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
