import { plural } from "../../protocol/format.ts";
import type { Closing } from "../../protocol/status.ts";
import { titleOf } from "../sessions/status.ts";
import type { Report } from "../ui/Message.tsx";

export const withAction = (closings: Closing[], action: Closing["action"]): Closing[] =>
  closings.filter((closing) => closing.action === action);

export const explain = (closing: Closing): string => `“${titleOf(closing)}”: ${closing.reason}`;

export function summarise(targets: Closing[]): string {
  const machines = [...new Set(targets.map(({ machine }) => machine))].join(", ");
  const deferred = withAction(targets, "defer").length;
  const later = ` ${plural(deferred, "busy session is", "busy sessions are")} marked as finishing, which you can cancel.`;
  return `On ${machines}. Closing puts a session to sleep: its node stays, and wakes on demand.${deferred > 0 ? later : ""}`;
}

/** A session that was confirmed and yet kept has changed since, or could not be closed. */
export function reportOnClosing(closings: Closing[]): Report {
  const kept = withAction(closings, "keep");
  const counts = `Closed ${withAction(closings, "close").length}, deferred ${withAction(closings, "defer").length}`;
  return kept.length === 0
    ? { tone: "success", title: `${counts}.` }
    : { tone: "warning", title: `${counts}, kept ${kept.length}.`, details: kept.map(explain) };
}
