import type { Turn } from "../../protocol/agents.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import type { Sight } from "../agents/agent.ts";

/** Why a prompt does not go on just now. Each time counts from when this began to be the reason. */
export type Hold = {
  reason: string;
  /** After this it is taken to need a person. */
  stuckAfterMs?: number;
  /** After this the prompt fails. */
  failAfterMs?: number;
  /** No event tells when it ends, so the session is looked at this often. */
  lookEveryMs?: number;
  /** It is a step of going in, which a sender waits for. */
  isBrief?: boolean;
  /** For a sender who is refused. Once a prompt is stored, forcing it too would send it twice. */
  mayBeForced?: boolean;
  /** Its times start again whenever this changes. */
  edition?: string | undefined;
};

/** All that decides whether a node can be given a prompt. */
export type Recipient = Pick<CanvasNode, "state" | "note"> & {
  /** What commands take, and what a sentence calls it. */
  name: string;
  called: string;
  hasConversation: boolean;
  hasCrashed: boolean;
  /** An agent was in a turn, and it is not yet known to have ended. */
  isInTurn: boolean;
  /** What has the terminal, where no agent has. */
  front: "its profile" | "its shell" | "a program";
  agent: {
    label: string;
    isFollowed: boolean;
    isYoung: boolean;
    turn: Turn;
    sight: Pick<Sight, "shows" | "draft"> | null;
    /** It has loaded its conversation, as far as can be told. */
    hasLoaded: boolean;
  } | null;
};

export const FORCE = "Pass --force to send it anyway.";
export const WORKING: Hold = { reason: "Its agent is working." };
/** The queue tells its place and its reason, which change too often to be held here. */
export const IN_QUEUE: Hold = { reason: "It is in the queue." };
export const LET_IN: Hold = { reason: "It has been let in, and is waking." };
export const ASKING: Hold = { reason: "Its agent needs you.", stuckAfterMs: 0, lookEveryMs: 1000 };

const never = (reason: string): Hold => ({ reason, failAfterMs: 0 });

function judgeAgent({
  label,
  isFollowed,
  isYoung,
  turn,
  sight,
  hasLoaded,
}: NonNullable<Recipient["agent"]>): Hold | "enter" {
  if (!isFollowed)
    return {
      ...never(`Moorage cannot tell when ${label} is ready, or whether it has taken a prompt.`),
      mayBeForced: true,
    };
  if (turn === "working") return WORKING;
  if (turn === "needs-you") return ASKING;
  if (sight?.shows === "a draft")
    return {
      reason: "A draft stands at its prompt. Send it or clear it.",
      stuckAfterMs: 5000,
      lookEveryMs: 500,
      edition: sight.draft,
    };
  if (turn === "idle" && sight && hasLoaded) return "enter";
  if (isYoung) return { reason: "Its agent is starting.", lookEveryMs: 100, isBrief: turn === "idle" };
  const reason =
    turn === "idle" ? `${label} is not seen to be at its prompt.` : `What ${label} is doing is not known.`;
  return { reason, stuckAfterMs: 10_000, lookEveryMs: 500 };
}

/** What the first prompt in a node's queue does next. */
export function judgeDelivery(node: Recipient): Hold | "wake" | "enter" {
  const { name, called, state, agent } = node;
  const noAgent = `No agent is in front in ${called}, so the text could run as a command.`;
  if (state === "unreachable") return { reason: `It cannot be reached. ${node.note}` };
  if (node.hasCrashed)
    return { reason: `Its agent crashed. Resume it with "moorage wake ${name}".`, stuckAfterMs: 0 };
  if (state === "starting" || state === "ending") return { reason: `It is ${state}.` };
  if (agent) return judgeAgent(agent);
  if (node.isInTurn) return WORKING;
  if (state !== "live")
    return node.hasConversation
      ? "wake"
      : never(`${called} ${state === "asleep" ? "is asleep" : "has exited"}, and has no agent to resume.`);
  if (node.front === "its profile")
    return { reason: "Its shell's profile is at work, or is asking something.", stuckAfterMs: 45_000 };
  return node.front === "its shell"
    ? { reason: noAgent, failAfterMs: 2000, mayBeForced: true }
    : { reason: `No agent has come to the front in ${called}.`, failAfterMs: 120_000, mayBeForced: true };
}
