import type { RecordedTurn } from "../agent.ts";
import { type Entry, endingOf, openCallsIn } from "../transcripts/entries.ts";

/** A turn that an earlier process left open is none of this one's. */
export function recordedTurn(entries: Entry[], startedAt: number): RecordedTurn {
  const own = entries.filter(({ at }) => at >= startedAt);
  const at = own.at(-1)?.at ?? null;
  if (own.length === 0 || endingOf(own)) return { state: "over", at };
  return { state: openCallsIn(own).length > 0 ? "calling" : "open", at };
}
