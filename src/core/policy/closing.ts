import type { Closing } from "../../protocol/status.ts";
import { type Candidate, whyBusy, whyLossy, whySpared } from "./spare.ts";

/** "Close idle" takes what the spare list lets go. "Close all" waits for the busy, and loses nothing either. */
export function judgeClosing(session: Candidate, which: "idle" | "all"): Pick<Closing, "action" | "reason"> {
  const kept =
    which === "idle" ? whySpared(session, "ours") : session.pinned ? "It is pinned." : whyLossy(session);
  if (!kept) return { action: "close", reason: "Nothing in it would be lost." };
  return { action: which === "all" && kept === whyBusy(session) ? "defer" : "keep", reason: kept };
}
