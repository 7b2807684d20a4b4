import type { Closing } from "../../protocol/status.ts";
import type { SessionView, View } from "../sessions/view.ts";
import { whyBusy, whyLossy, whySpared } from "./spare.ts";

export type Which = "idle" | "all";

/** "Sleep idle" takes what the spare list lets go. "Sleep all" waits for the busy, and loses nothing either. */
export function judgeClosing(session: SessionView, which: Which): Pick<Closing, "action" | "reason"> {
  const kept =
    which === "idle" ? whySpared(session, "ours") : session.pinned ? "It is pinned." : whyLossy(session);
  if (!kept) return { action: "close", reason: "Nothing in it would be lost." };
  if (which === "idle" || kept !== whyBusy(session)) return { action: "keep", reason: kept };
  const lasting = session.agent?.neverResumable;
  return lasting ? { action: "keep", reason: lasting } : { action: "defer", reason: kept };
}

/** What closing would do with each node that is awake, or may be. */
export function planClosing(
  { machine: { label }, sessions, nodes, listings }: View,
  which: Which,
): Closing[] {
  const unreachable = nodes.flatMap(({ session: ref, title }): Closing[] => {
    const listing = listings[ref.socket];
    return listing.ok ? [] : [{ ref, title, machine: label, action: "keep", reason: listing.reason }];
  });
  const judged = sessions
    .filter(({ nodeId }) => nodeId)
    .map((session) => ({
      ref: session.ref,
      title: session.title,
      machine: label,
      ...judgeClosing(session, which),
    }));
  return [...judged, ...unreachable];
}
