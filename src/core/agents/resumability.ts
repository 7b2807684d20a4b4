import type { Place } from "../store/resumption.ts";
import type { Agent } from "./agent.ts";
import { whyNotRepeatable } from "./flags.ts";
import type { Found } from "./recognise.ts";
import type { WakeCheck } from "./wake-check.ts";

/** What is known of a running agent that decides whether it could come back as it is. */
export type Standing = Pick<Found, "agent" | "startedBy"> & {
  place: Place | null;
  args: string[] | null;
  conversation: string | null;
  isFresh: boolean;
  canBeAsked: boolean;
  /** Its last turn ended with no conversation known. */
  hasWorkedUnlinked: boolean;
  isModeHidden: boolean;
  isModeChanged: boolean;
  /** Why the last search for its conversation failed, if it did. */
  searchFailure: string | null;
  /** Null until one has been made for this conversation and turn. */
  check: WakeCheck | null;
};

/** A guess is never replayed, and neither is a command without its flags: both can give more permission. */
export function whyArgumentsAreLost({ integration, label }: Agent, args: string[] | null): string | null {
  if (!args)
    return `The exact arguments of ${label} could not be read, so a wake might start it with other permissions.`;
  return integration ? whyNotRepeatable(args, integration.grammar, label) : null;
}

/** What stands in the way however its turn ends. */
export function whyNeverResumable(standing: Standing): string | null {
  const { agent, place, args, startedBy, conversation, isFresh, hasWorkedUnlinked } = standing;
  const { integration, label } = agent;
  if (!integration) return `Moorage cannot resume ${label}.`;
  if (!place) return `The folder and environment of ${label} could not be read.`;
  if (startedBy)
    return `${label} was started by ${startedBy}, which may not pass a conversation's id on. A wake would leave ${startedBy} out.`;
  // A conversation that is searched for may be found only once a turn has been seen.
  const staysUnknown = !conversation && hasWorkedUnlinked && !integration.question && !isFresh;
  return whyArgumentsAreLost(agent, args) ?? (staysUnknown ? integration.whyUnknown : null);
}

/** What stands in the way now. */
export function whyUnresumable(standing: Standing): string | null {
  const { agent, conversation, isFresh, canBeAsked, isModeHidden, isModeChanged, searchFailure, check } =
    standing;
  const { integration, label } = agent;
  const never = whyNeverResumable(standing);
  if (never || !integration) return never;
  if (searchFailure) return `Its conversation could not be checked. ${searchFailure}`;
  if (!conversation && !isFresh && !canBeAsked) return integration.whyUnknown;
  if (check?.obstacle) return check.obstacle;
  if (check && conversation && !check.transcript && !isFresh)
    return `${label} has no transcript of this conversation, so it could not be resumed.`;
  return isModeHidden || (check && isModeChanged && isFresh)
    ? `The permission mode of ${label} could not be read, so a wake might start it with a wider one.`
    : null;
}
