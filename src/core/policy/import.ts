import type { Outsider } from "../../protocol/outside.ts";
import { largestFirst } from "../accounting/totals.ts";
import type { Surveyed } from "../sessions/outside/survey.ts";
import { type OutsideView, viewOf } from "../sessions/outside/view.ts";

const OF_ITS_KIND: Record<Outsider["kind"], string | null> = {
  agent: null,
  daemon: "It is a shared daemon, which other terminals and their jobs may need.",
  job: "It is a background job of a shared daemon.",
};

/** Why an outsider is left where it is, the gravest first. Null if it can be brought in. */
export function whyNotImportable(view: OutsideView): string | null {
  const { kind, where, turn, conversation } = view.facts;
  const reasons = [
    OF_ITS_KIND[kind],
    view.isDriven && `It is driven by another program, in ${where}, and not from a shell's terminal.`,
    view.isApart && "It runs in a container or a sandbox, which a wake would leave out.",
    !view.isInFront && "It is suspended, or is not in front in its terminal.",
    turn === "working" && "It is working.",
    turn === "needs-you" && "It needs you.",
    view.pending && `It has ${view.pending}.`,
    view.job,
    view.hasDraft && "It has a draft that was not sent.",
    view.sequel && `It was started by ${view.sequel}, which has more to do and would go on with that.`,
    view.uninspected && `It could not be inspected. ${view.uninspected}`,
    view.neverResumable,
    !conversation && "Its conversation is not known for sure, or it has had no turn yet.",
    turn === "unknown" && "What it is doing is unknown.",
    view.unresumable,
    view.isModeUnknown &&
      "It has had no turn, so its permission mode is not known, and a wake might start it with a wider one.",
  ];
  return reasons.find(Boolean) || null;
}

export const describeOutsiders = (surveyed: Surveyed[], now: number): Outsider[] =>
  surveyed
    .map((each) => {
      const view = viewOf(each, now);
      const reason = whyNotImportable(view);
      return { ...view.facts, importable: reason === null, reason };
    })
    .sort(largestFirst);
