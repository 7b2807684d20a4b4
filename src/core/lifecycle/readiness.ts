import { formatDuration } from "../../protocol/format.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP } from "../sessions/observer.ts";
import type { StoredNode } from "../store/layout.ts";
import { pollUntil } from "../support/clock.ts";
import { whyNotResumed } from "../tmux/launcher.ts";
import { STATUS_MS } from "./openings.ts";
import type { Revived } from "./revival.ts";

/** What a pane is to come up with. */
export type Expected = Pick<Revived, "agent" | "conversation" | "mode" | "hasTurns"> & { slot: string };

/** How long an agent is given to come up. */
export const START_WAIT_MS = 45_000;
/** An agent whose screen is not understood is ready on its own word, once it has stopped drawing. */
const STILL_MS = 700;
/** One that may still be loading has to be still for longer. */
const LOADING_MS = 8000;
/** One may show another conversation or mode for a moment while it loads. */
const MISMATCH_MS = 5000;
/** One may look busy while it starts its servers. */
const GONE_ON_MS = 20_000;
const LOOK_EVERY_MS = 25;
const TABLE_EVERY_MS = 400;

/** How it differs from what slept, as the end of a sentence. */
function mismatchOf(running: RunningAgent, { conversation, mode }: Expected): string | null {
  const shown = running.screen.mode;
  if (conversation && running.conversation !== conversation)
    return running.conversation
      ? `is in the conversation ${running.conversation}, and not in its own`
      : "is not seen to be in its conversation";
  return mode && shown && shown !== mode ? `is in the mode "${shown}", and not in "${mode}"` : null;
}

export function isAtPrompt(
  { agent, turn, screen: { sight, stillMs, wasSeenLoading } }: RunningAgent,
  { hasTurns }: Pick<Expected, "hasTurns">,
): boolean {
  const mayBeLoading = sight
    ? (sight.mayBeLoading && !wasSeenLoading) || (hasTurns && sight.wasPrompted === false)
    : !agent.integration?.drawsBeforeSpeaking;
  return turn === "idle" && stillMs >= (mayBeLoading ? LOADING_MS : sight ? 0 : STILL_MS);
}

export class EndedEarly extends Error {}

/** It runs as it should, and may still become ready. */
export class NotReadyYet extends Error {}

/** Returns once each of these agents is at its prompt, in its conversation. Otherwise it throws why one is not. */
export async function awaitReady(
  handle: MachineHandle,
  { session: ref }: StoredNode,
  all: Expected[],
): Promise<void> {
  const { observer, tracker } = handle;
  const began = performance.now();
  const amissSince = new Map<Expected, number>();
  function hasLasted(expected: Expected, ms: number): boolean {
    const since = amissSince.get(expected) ?? performance.now();
    amissSince.set(expected, since);
    return performance.now() - since >= ms;
  }

  function isReady(expected: Expected): boolean {
    const { agent, conversation, slot } = expected;
    const kept = conversation ? ` The conversation ${conversation} is kept.` : "";
    const session = observer.sessionOf(ref);
    const dead = session?.deadPanes.find((pane) => pane.slot === slot);
    const followed = tracker.panesOf(ref.run).find(({ pane }) => pane.slot === slot);
    if (dead?.exitStatus === null && !hasLasted(expected, STATUS_MS)) return false;
    if (dead) throw new Error(`${whyNotResumed(dead.exitStatus) ?? "Its shell exited."}${kept}`);
    if (!followed && observer.listings?.[ref.socket].ok) throw new Error(`Its terminal was ended.${kept}`);
    const running = followed?.running;
    if (!running && followed?.isVacant) throw new EndedEarly(`${agent.label} ended before it was ready.`);
    if (!running) return false;
    if (running.turn === "needs-you")
      throw new NotReadyYet(
        `${agent.label} has started, but needs you: it shows a dialog, and takes no prompt until that is answered.`,
      );
    // Somebody was quicker with a prompt, or it goes on with a task by itself.
    const hasGoneOn =
      running.turn === "working" && running.conversation && performance.now() - began > GONE_ON_MS;
    if (
      !isAtPrompt(running, expected) &&
      !(hasGoneOn && running.agent.integration?.speaksThrough !== "its screen")
    )
      return false;
    const mismatch = mismatchOf(running, expected);
    if (!mismatch) return true;
    if (!hasLasted(expected, MISMATCH_MS)) return false;
    throw new Error(`${agent.label} has started, but ${mismatch}.${kept}`);
  }

  let waiting = all;
  await pollUntil(
    async () => {
      // Some start themselves again, and only a table shows the process that speaks.
      const lacksAgent =
        tracker.agentsOf(ref.run).filter(({ turn, conversation }) => conversation || turn !== "unknown")
          .length < all.length;
      if (lacksAgent && performance.now() - Math.max(began, observer.observedAt) > TABLE_EVERY_MS)
        await observer.observe(CHEAP);
      for (const running of tracker.agentsOf(ref.run))
        if (running.turn !== "unknown") running.screen.expectChange();
      await tracker.tick(({ run }) => run === ref.run);
      if (lacksAgent) await tracker.caughtUp();
      waiting = waiting.filter((expected) => !isReady(expected));
      return waiting.length === 0;
    },
    START_WAIT_MS,
    LOOK_EVERY_MS,
  );
  const [late] = waiting;
  if (late)
    throw new NotReadyYet(
      `${late.agent.label} was not at its prompt after ${formatDuration(START_WAIT_MS)}. It is left running, and its conversation is kept.`,
    );
}
