import { reasonOf } from "../../../protocol/reply.ts";
import { lettersOf } from "../../agents/screen.ts";
import { type Entry, endingOf, lastReplyIn, whyUnanswered } from "../../agents/transcripts/entries.ts";
import { ASKING, type Hold, judgeDelivery, WORKING } from "../../policy/delivery.ts";
import type { Activity } from "../../sessions/activity.ts";
import { hasAgent } from "../../sessions/followed-panes.ts";
import { inSessionQueue, type MachineHandle } from "../../sessions/handle.ts";
import type { Located } from "../../sessions/inquiry.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import { isSpeaker, speakerOf } from "../../sessions/transcripts.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { StoredPrompt } from "../../store/prompts.ts";
import type { Store } from "../../store/store.ts";
import { newId } from "../../support/ids.ts";
import { keysOf } from "../../tmux/session.ts";
import { askConversation } from "../ask.ts";
import type { Gate } from "../budget/gate.ts";
import type { Queue } from "../budget/queue.ts";
import { NotReadyYet } from "../readiness.ts";
import type { Remembrance } from "../remember.ts";
import type { TurnEnds } from "../turn-ends.ts";
import type { Wakes } from "../wake.ts";
import { Entering, findTurn } from "./entering.ts";
import { isCommand } from "./pasting.ts";
import { addresseeIn, recipientOf } from "./recipient.ts";

export type DeliveryParts = Pick<Store, "layout" | "prompts" | "marks" | "backups"> & {
  states: NodeStates;
  activity: Activity;
  gate: Gate;
  queue: Queue;
  wakes: Wakes;
  turnEnds: TurnEnds;
  remembrance: Remembrance;
};

type Attempted = Extract<StoredPrompt, { state: "entering" | "taken" }>;

/** An agent that is idle for this long has ended its turn, even if it has recorded no end. */
const IDLE_MS = { "a command": 1000, "a prompt": 5000 };

const resultOf = (turn: Entry[] | null) => ({
  reply: turn && lastReplyIn(turn),
  reason: turn && whyUnanswered(turn),
});

/** The steps of one prompt, from its queue to the end of its turn. */
export class Delivery {
  readonly #parts: DeliveryParts;
  readonly #handle: MachineHandle;
  readonly #tell: (hold: Hold) => void;
  #entering: Entering | null = null;
  #idleSince: number | null = null;
  #isSecured = false;
  /** Its session's, just after our Enter. Null if they could not tell that nobody has typed since. */
  #keys: string | null = null;

  /** `tell` is for a step that takes long. */
  constructor(parts: DeliveryParts, handle: MachineHandle, tell: (hold: Hold) => void) {
    this.#parts = parts;
    this.#handle = handle;
    this.#tell = tell;
  }

  /** Returns why it does not go on, or null if it has moved. */
  async step(node: StoredNode, prompt: Exclude<StoredPrompt, { state: "failed" }>): Promise<Hold | null> {
    if (prompt.state === "queued") return this.#begin(node, prompt);
    const { state, note } = this.#parts.states.of(node);
    if (state === "unreachable" || state === "starting" || state === "ending")
      return { reason: note ?? `It is ${state}.` };
    const located = this.#handle.tracker
      .panesOf(node.session.run)
      .filter(hasAgent)
      .find(({ running }) => isSpeaker(running, prompt.attempt.speaker));
    if (!located || prompt.state === "taken") await this.#secure(prompt);
    if (!located) return this.#afterLoss(node, prompt);
    return prompt.state === "entering" ? this.#enter(prompt, located) : this.#awaitEnd(node, prompt, located);
  }

  async #begin(node: StoredNode, prompt: StoredPrompt): Promise<Hold | null> {
    const { prompts, backups, remembrance, gate, queue } = this.#parts;
    const handle = this.#handle;
    const judge = () => judgeDelivery(recipientOf(this.#parts, handle, node));
    const verdict = judge();
    const held = typeof verdict === "string" && (await gate.holdOf(handle, node));
    if (held) return held;
    if (verdict === "wake") return this.#wake(node);
    const located = addresseeIn(handle, node.session);
    const { question } = located?.running.agent.integration ?? {};
    const draft = located?.running.screen.sight?.draft ?? "";
    // A supervisor was killed while it asked.
    const isLeftOver =
      question && lettersOf(draft) === lettersOf(question.command) && !located?.running.conversation;
    if (verdict !== "enter" && !isLeftOver) return verdict;

    // Should it die in this turn, it must be possible to resume it.
    await remembrance.sealed(node.session.run);
    return inSessionQueue(handle, node.session, async () => {
      const isInFront = (await handle.tracker.lookAt(node.session.run)).some(
        ({ running }) => running === located?.running,
      );
      if (!located || !isInFront)
        return { reason: "Its agent does not have its terminal.", stuckAfterMs: 5000, lookEveryMs: 500 };
      if (judge() !== "enter" && !isLeftOver) return null;
      const { isFresh, turnBeganAt, screen } = located.running;
      const isFirst = screen.sight?.wasPrompted === false || (isFresh && turnBeganAt === null);
      const conversation = located.running.conversation ?? (await askConversation(handle, located));
      const found = speakerOf(located);
      if (!found) return { reason: "Its agent's process could not be read.", failAfterMs: 0 };
      const speaker = { ...found, conversation };
      const entries = (await handle.transcripts.read(speaker)) ?? [];
      // It may have been edited or cancelled meanwhile.
      if (prompts.of(node.id)[0] !== prompt) return null;
      const attempt = {
        id: newId(6),
        speaker,
        after: Math.max(0, ...entries.map(({ at }) => at)),
        at: Date.now(),
        isFirst,
      };
      this.#entering = null;
      prompts.save({ ...prompt, state: "entering", attempt });
      queue.leave(node.id);
      backups.flush();
      return null;
    });
  }

  async #wake({ id }: StoredNode): Promise<Hold | null> {
    const { wakes, marks } = this.#parts;
    const request = { by: "a prompt", way: "forced" } as const;
    this.#tell({ reason: "It is waking." });
    try {
      // A first start may run any command, and only the prompt's own steps tell whether an agent comes of that.
      await (marks.of(id).unstarted
        ? wakes.begin(this.#handle, id, request)
        : wakes.wake(this.#handle, id, request));
      return null;
    } catch (error) {
      return error instanceof NotReadyYet
        ? null
        : { reason: `It could not be woken. ${reasonOf(error)}`, failAfterMs: 0 };
    }
  }

  async #enter(prompt: Attempted, located: Located): Promise<Hold | null> {
    const { prompts } = this.#parts;
    const { running, session } = located;
    this.#entering ??= new Entering(this.#handle, prompt);
    const step = running.agent.integration
      ? await this.#entering.step(located, running.agent.integration)
      : "withdrawn";
    if (typeof step === "object") return step;
    // What was read of its turn so far is from before it took the prompt.
    await this.#handle.tracker.lookAt(session.run);
    const { id, nodeId, text, attempt } = prompt;
    if (step === "withdrawn") {
      prompts.save({ id, nodeId, text, state: "queued" });
      return { reason: "Its agent is no longer ready.", isBrief: true };
    }
    // Where tmux runs none of our hooks, a script's keys leave no trace.
    if (this.#entering.hasJustEntered && located.pane.rings) this.#keys = keysOf(located.session);
    const speaker = {
      ...attempt.speaker,
      conversation: attempt.speaker.conversation ?? running.conversation,
    };
    if (!isCommand(text)) running.learn(speaker.conversation);
    prompts.save({ id, nodeId, text, state: "taken", attempt: { ...attempt, speaker } });
    return null;
  }

  async #secure({ attempt: { isFirst, speaker } }: Attempted): Promise<void> {
    if (isFirst && !this.#isSecured) await this.#handle.transcripts.secure(speaker);
    this.#isSecured = true;
  }

  async #awaitEnd(node: StoredNode, prompt: Attempted, { running }: Located): Promise<Hold | null> {
    if (running.turn !== "idle") {
      this.#idleSince = null;
      return running.turn === "needs-you"
        ? ASKING
        : running.turn === "working"
          ? WORKING
          : { reason: "What its agent is doing is not known.", stuckAfterMs: 5000, lookEveryMs: 500 };
    }
    this.#idleSince ??= performance.now();
    const { turn, conversation } = await findTurn(this.#handle, prompt, running.conversation);
    const isLong = performance.now() - this.#idleSince > IDLE_MS[turn ? "a prompt" : "a command"];
    if (running.turn !== "idle" || !(isLong || (turn && endingOf(turn))))
      return { ...WORKING, lookEveryMs: 25 };
    const result = resultOf(turn);
    if (turn) {
      running.learn(conversation);
      if (this.#keys && result.reply)
        running.lastReply = { conversation, text: result.reply, keys: this.#keys };
      this.#parts.turnEnds.finished(node, prompt.attempt.at);
    }
    this.#parts.prompts.finish(prompt, { outcome: "finished", ...result });
    return null;
  }

  /** Its agent is not among those that are known. Only its transcript can tell how far it had come. */
  async #afterLoss(node: StoredNode, prompt: Attempted): Promise<Hold | null> {
    const { prompts, turnEnds } = this.#parts;
    const { text, attempt } = prompt;
    const how = await turnEnds.settleLoss(
      this.#handle,
      node,
      attempt.speaker,
      prompt.state === "taken" && !isCommand(text),
    );
    if (how === "alive") return { reason: "Its agent is being looked for." };
    const { turn } = await findTurn(this.#handle, prompt, node.resumption?.conversation ?? null);
    if (!turn && prompt.state === "entering" && !isCommand(text))
      return {
        reason: "Its agent ended while it was going in, and has left no record of it.",
        failAfterMs: 0,
      };
    prompts.finish(prompt, { outcome: turn || how !== "finished" ? how : "ended", ...resultOf(turn) });
    return null;
  }
}
