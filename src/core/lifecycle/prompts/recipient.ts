import type { RunningAgent } from "../../agents/running-agent.ts";
import type { Recipient } from "../../policy/delivery.ts";
import type { Activity } from "../../sessions/activity.ts";
import { hasAgent } from "../../sessions/followed-panes.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Located } from "../../sessions/inquiry.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { Layout, StoredNode } from "../../store/layout.ts";
import type { Marks } from "../../store/marks.ts";
import { isAtPrompt, START_WAIT_MS } from "../readiness.ts";

const loaded = new WeakSet<RunningAgent>();

/** The agent that is spoken to in a session: that of its active pane, or else of any. One behind Ctrl+Z is none. */
export const addresseeIn = ({ tracker }: MachineHandle, { run }: StoredNode["session"]): Located | null =>
  tracker
    .panesOf(run)
    .filter(hasAgent)
    .find(({ isVacant }) => !isVacant) ?? null;

function describeAgent({ running, session }: Located, activity: Activity): Recipient["agent"] {
  const { agent, turn, screen, found, conversation, isFresh } = running;
  const isYoung = !loaded.has(running) && Date.now() - found.row.startedAt < START_WAIT_MS;
  const hasLoaded = !isYoung || isAtPrompt(running, { hasTurns: conversation !== null && !isFresh });
  const { typing, lastKeyAt } = session;
  const wasSent = (typing?.last === "enter" || typing?.last === "taken") && typing.at >= lastKeyAt;
  const presumed =
    !wasSent && activity.typedSinceTurn(session, running.listensSince) ? "a draft" : "an empty prompt";
  const sight = running.isTakenAtItsWord ? ({ shows: presumed } as const) : screen.sight;
  if (hasLoaded && turn === "idle" && sight?.shows === "an empty prompt") loaded.add(running);
  return {
    label: agent.label,
    isFollowed: agent.integration !== undefined,
    isYoung,
    turn,
    sight,
    hasLoaded,
  };
}

/** From what was last read. */
export function recipientOf(
  {
    layout,
    states,
    marks,
    activity,
  }: { layout: Layout; states: NodeStates; marks: Marks; activity: Activity },
  handle: MachineHandle,
  node: StoredNode,
): Recipient {
  const [located, panes] = [addresseeIn(handle, node.session), handle.tracker.panesOf(node.session.run)];
  const { cut, turn, unstarted } = marks.of(node.id);
  const isLaunching = panes.some(({ pane }) => pane.isLaunching);
  return {
    ...states.of(node),
    name: node.session.name,
    called: layout.mention(node.session),
    hasConversation: node.resumption !== null || unstarted !== null,
    hasCrashed: cut?.how === "crashed",
    isInTurn: turn !== null && !panes.some(hasAgent),
    front: isLaunching ? "its profile" : panes.every(({ isVacant }) => isVacant) ? "its shell" : "a program",
    agent: located && describeAgent(located, activity),
  };
}
