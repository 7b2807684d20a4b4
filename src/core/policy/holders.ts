import { plural } from "../../protocol/format.ts";
import type { RunId } from "../../protocol/names.ts";
import type { SessionView, View } from "../sessions/view.ts";
import { ourSessions } from "./budget.ts";
import { graceOf, isAttended, whyKept, whyPaused } from "./reaper.ts";
import { whyResting, whySpared } from "./spare.ts";

/** Each way to hold memory: how one and several are spoken of, and whether it lasts until a person acts. */
const HOLDS = {
  working: ["is working", "are working", false],
  starting: ["is starting", "are starting", false],
  leaving: ["is going to sleep", "are going to sleep", false],
  prompted: ["has a prompt to answer", "have prompts to answer", false],
  recent: ["was used a moment ago", "were used a moment ago", false],
  refused: ["could not be put to sleep just now", "could not be put to sleep just now", false],
  idle: ["is idle", "are idle", false],
  asking: ["needs you", "need you", true],
  pinned: ["is pinned", "are pinned", true],
  parent: ["is waiting for its own children", "are waiting for their own children", true],
  watched: ["is being watched", "are being watched", true],
  job: ["has a job running", "have jobs running", true],
  grace: ["is within reaper.graceHours", "are within reaper.graceHours", true],
  paused: ["may not sleep while the reaper is off", "may not sleep while the reaper is off", true],
  spared: ["cannot be put to sleep", "cannot be put to sleep", true],
} as const;

export type Hold = keyof typeof HOLDS;

export const isLasting = (hold: Hold): boolean => HOLDS[hold][2];

/** A grace that is no longer than this is worth waiting for. */
const SHORT_GRACE_MS = 5 * 60_000;

/** What is under way on a machine, and so not yet, or no longer, in its view. */
export type InHand = {
  /** By node: what its start is expected to take, until that has been measured. */
  reserved: ReadonlyMap<string, number>;
  /** By run: what those hold that are being put to sleep. */
  leaving: ReadonlyMap<RunId, number>;
  /** Sleeps that were refused lately, and whether that has happened again and again. */
  refused: ReadonlyMap<RunId, { isLasting: boolean }>;
  /** The nodes that have been let in to work, and whose prompts are going in. */
  admitted: ReadonlySet<string>;
};

/** A session of ours that holds memory, or one that is about to. */
export type Holder = {
  nodeId: string | null;
  session: SessionView | null;
  bytes: number;
  hold: Hold;
  isAgent: boolean;
  isWorking: boolean;
  /** Its agent is not at its prompt yet. */
  isComingUp: boolean;
  /** It may be waiting for one in the queue, whatever else holds it. */
  isParent: boolean;
};

const isBusy = ({ agent, isInTurn }: SessionView) => agent?.turn === "working" || isInTurn;

/** Those of `asking` that are still at work, and in turn those that are at work and have asked for one of them. */
export function waitingParents(
  view: View,
  asking: string[],
  parentsOf: ReadonlyMap<string, string[]>,
): Set<string> {
  const atWork = new Set(view.sessions.flatMap((each) => (isBusy(each) || each.job ? each.nodeId : [])));
  const waiting = new Set(asking.filter((nodeId) => atWork.has(nodeId)));
  for (const nodeId of waiting)
    for (const parent of parentsOf.get(nodeId) ?? []) if (atWork.has(parent)) waiting.add(parent);
  return waiting;
}

/** Why the budget may not put a session to sleep. One that `makesWay` goes on with its prompts after a later wake. */
export function whyHeld(session: SessionView, view: View, makesWay: boolean, now: number): string | null {
  const judged = makesWay ? { ...session, isPromptComing: false } : session;
  return whyPaused(view) ?? whyKept(judged, view.settings.values, now, 0);
}

function holdOf(session: SessionView, view: View, inHand: InHand, isParent: boolean, now: number): Hold {
  const { agent, nodeId, ref, job } = session;
  const settings = view.settings.values;
  const isStarting = inHand.reserved.has(nodeId ?? "");
  const graceMs = graceOf(session, settings, 0);
  const isInGrace = now - (session.lastActiveAt ?? now) < graceMs;
  if (inHand.leaving.has(ref.run)) return "leaving";
  if (agent?.turn === "needs-you") return "asking";
  if (session.pinned) return "pinned";
  if (isParent) return "parent";
  if (session.watched) return "watched";
  if (whyPaused(view)) return "paused";
  if (isStarting && !agent) return "starting";
  if (agent && isInGrace && graceMs > SHORT_GRACE_MS) return "grace";
  if (isBusy(session)) return "working";
  if (isStarting) return "starting";
  if (job) return "job";
  // What was seen at work a while ago is looked at again by the sleep itself.
  const atRest = { ...session, work: null, isPromptComing: false };
  if (whySpared(atRest, settings["reaper.scope"]) || whyResting(session, now) || !session.memoryBytes)
    return "spared";
  if (!agent && isInGrace) return "spared";
  const refusal = inHand.refused.get(ref.run);
  if (refusal) return refusal.isLasting ? "spared" : "refused";
  if (session.isPromptComing) return "prompted";
  return isInGrace || isAttended(session, now) ? "recent" : "idle";
}

export function holdersOf(view: View, inHand: InHand, parents: ReadonlySet<string>, now: number): Holder[] {
  const sessions = ourSessions(view);
  const listed = sessions.map((session): Holder => {
    const { nodeId, agent, memoryBytes, isInTurn } = session;
    const reserved = inHand.reserved.get(nodeId ?? "");
    const isParent = parents.has(nodeId ?? "");
    return {
      nodeId,
      session,
      isParent,
      bytes: Math.max(memoryBytes ?? 0, reserved ?? 0),
      hold: holdOf(session, view, inHand, isParent, now),
      isAgent: agent !== null || reserved !== undefined,
      isWorking:
        agent?.turn !== "needs-you" &&
        (agent?.turn === "working" || isInTurn || inHand.admitted.has(nodeId ?? "")),
      isComingUp: reserved !== undefined && (!agent || (agent.turn === "unknown" && !agent.neverTellsTurn)),
    };
  });
  const [nodeIds, runs] = [sessions.map(({ nodeId }) => nodeId), sessions.map(({ ref }) => ref.run)];
  const unlisted = {
    nodeId: null,
    session: null,
    isAgent: true,
    isWorking: false,
    isComingUp: false,
    isParent: false,
  };
  const coming = [...new Set([...inHand.reserved.keys(), ...inHand.admitted])]
    .filter((nodeId) => !nodeIds.includes(nodeId))
    .map((nodeId): Holder => {
      const [bytes, isWorking] = [inHand.reserved.get(nodeId) ?? 0, inHand.admitted.has(nodeId)];
      return { ...unlisted, nodeId, bytes, hold: "starting", isWorking, isComingUp: true };
    });
  const going = [...inHand.leaving]
    .filter(([run]) => !runs.includes(run))
    .map(([, bytes]): Holder => ({ ...unlisted, bytes, hold: "leaving" }));
  return [...listed, ...coming, ...going];
}

/** As in "2 agents that need you, 1 that is pinned and 3 plain terminals". */
export function describeHolders(holders: Holder[]): string {
  const groups = Object.entries(HOLDS)
    .map(([hold, [one, many]]) => {
      const { length } = holders.filter((holder) => holder.isAgent && holder.hold === hold);
      return { length, phrase: length === 1 ? one : many };
    })
    .filter(({ length }) => length > 0)
    .map(({ length, phrase }, index) => `${index === 0 ? plural(length, "agent") : length} that ${phrase}`);
  const { length: plain } = holders.filter(({ isAgent }) => !isAgent);
  const all = plain > 0 ? [...groups, plural(plain, "plain terminal")] : groups;
  return [all.slice(0, -1).join(", "), all.at(-1)].filter(Boolean).join(" and ");
}
