import { groupBy } from "../../../protocol/collections.ts";
import { plural } from "../../../protocol/format.ts";
import type { Session } from "../../../protocol/sessions.ts";
import { describeTotalInline } from "./usage.ts";

const heldBy = (sessions: Session[]): string =>
  describeTotalInline(sessions.map(({ memoryBytes }) => memoryBytes));

/** One line for each reason to keep, the commonest first. Reasons that differ only in a time are one. */
export function whyNoneSleeps(sessions: Session[]): string[] {
  return [
    ...groupBy(sessions, ({ verdict }) => verdict.reason.replace(/(\d+ (s|min|h|days)\b ?)+/g, "")).values(),
  ]
    .sort((one, other) => other.length - one.length)
    .map((alike) => {
      const reasons = new Set(alike.map(({ verdict }) => verdict.reason));
      const example = reasons.size > 1 ? ", for example" : "";
      return `${plural(alike.length, "session")}, ${heldBy(alike)}${example}: ${[...reasons][0]}`;
    });
}

export const describeHeld = (sessions: Session[]): string =>
  `${plural(sessions.length, "session")} (${heldBy(sessions)})`;
