import { setTimeout as delay } from "node:timers/promises";
import { NEEDS_SUPERVISOR, promptOf } from "../../../protocol/message-text.ts";
import type { SessionRef } from "../../../protocol/names.ts";
import { unwrap } from "../../../protocol/reply.ts";
import { FORCE, type Hold, judgeDelivery, WORKING } from "../../policy/delivery.ts";
import type { Fleet, MachineHandle } from "../../sessions/handle.ts";
import type { Reader } from "../../sessions/reader.ts";
import { PERSON } from "../../store/marks.ts";
import type { StoredPrompt } from "../../store/prompts.ts";
import { pollUntil } from "../../support/clock.ts";
import { fingerprint } from "../../support/ids.ts";
import type { Courier } from "./courier.ts";
import type { DeliveryParts } from "./delivery.ts";
import { findTurn } from "./entering.ts";
import { addresseeIn, recipientOf } from "./recipient.ts";

type Parts = DeliveryParts & { machines: Fleet; reader: Reader; courier: Courier; isResident: boolean };

export type Acceptance = { queued: boolean; reason: string | null };

/** How long a sender waits for an agent to come to the front, and then for a prompt that is going in. */
const PATIENCE_MS = 15_000;
/** A lone command has to see a start or a wake through as well. */
const LONE_PATIENCE_MS = 75_000;

/** A wrapper that has had a terminal for this long is not about to start an agent. */
const ARRIVAL_MS = 8000;

/** Of the program that has most recently come to the front of a pane. */
function ageOfFront({ observer }: MachineHandle, { run }: SessionRef): number {
  const leaders = observer.membersOf(run).filter(({ pid, frontGroupId }) => pid === frontGroupId);
  return leaders.length > 0 ? Date.now() - Math.max(...leaders.map(({ startedAt }) => startedAt)) : 0;
}

/** What senders do with a node's prompts: add, retry, reorder and cancel. */
export class PromptQueue {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Refuses one that nobody would deliver. Those for one node are stored in the order in which they came. */
  async send(nodeId: string, id: string, given: string, sender: string | null): Promise<Acceptance> {
    const { layout, prompts, marks, machines, queue } = this.#parts;
    const text = promptOf(given);
    const handle = machines.get(layout.node(nodeId).session.machine);
    await handle.queue.run(`prompts of ${nodeId}`, async () => {
      if (prompts.find(id) || prompts.findDone(id)) return;
      await this.#assertDeliverable(handle, nodeId);
      const earlier = prompts.of(nodeId).length > 0 ? marks.of(nodeId).senders : [];
      marks.set(nodeId, { senders: [...new Set([...earlier, ...(sender ? [sender] : [])])] });
      this.#store({ id, nodeId, text, state: "queued" });
      if (sender === PERSON) queue.promote(nodeId, handle.machine.id);
    });
    return this.#follow(nodeId, id);
  }

  /** Its agent would take it at once, or after a wake, and in the same way as if it were forced. */
  async needsNoForce(nodeId: string, text: string): Promise<boolean> {
    const { layout, prompts, machines, reader } = this.#parts;
    const handle = machines.get(layout.node(nodeId).session.machine);
    await reader.read(handle, "quick");
    const node = layout.node(nodeId);
    const isElsewhere = addresseeIn(handle, node.session)?.pane.active === false;
    const isFirst = prompts.waitingAt(nodeId).length === 0;
    return (
      isFirst &&
      !isElsewhere &&
      !/^\s*!/.test(text) &&
      typeof judgeDelivery(recipientOf(this.#parts, handle, node)) === "string"
    );
  }

  /** For a node that was started for it, whose agent may take a while to show. A second call with that text stores nothing. */
  sendFirst(nodeId: string, text: string): Promise<Acceptance> {
    const { prompts } = this.#parts;
    const id = `${nodeId}${fingerprint(text, 8)}`;
    if (!prompts.find(id) && !prompts.findDone(id)) this.#store({ id, nodeId, text, state: "queued" });
    return this.#follow(nodeId, id);
  }

  async retry(id: string, edited: string | undefined): Promise<void> {
    const { layout, prompts, machines, reader, isResident } = this.#parts;
    const prompt = this.waiting(id);
    const { nodeId } = prompt;
    if (!isResident) throw new Error(`Nothing is running that would deliver it. ${NEEDS_SUPERVISOR}`);
    const handle = machines.get(layout.node(nodeId).session.machine);
    const attempt = "attempt" in prompt && prompt.attempt;
    await reader.read(handle, "quick");
    // Somebody may have pressed Enter on it since.
    const hasArrived = attempt && (await findTurn(handle, { text: prompt.text, attempt }, null)).turn;
    if (prompts.find(id) !== prompt) throw new Error("That prompt has just changed. Look at it again.");
    const text = edited === undefined ? prompt.text : promptOf(edited);
    this.#store(
      hasArrived && text === prompt.text
        ? { id, nodeId, text, state: "taken", attempt }
        : { id, nodeId, text, state: "queued" },
    );
  }

  putFirst(id: string): void {
    const { prompts, queue, courier, isResident } = this.#parts;
    const prompt = this.waiting(id);
    prompts.putFirst(prompt);
    if (queue.has(prompt.nodeId) && !queue.isAdmitted(prompt.nodeId) && prompt.state === "queued")
      queue.move(prompt.nodeId, 1);
    if (isResident) courier.serve(prompt.nodeId);
  }

  cancel(id: string): void {
    const prompt = this.waiting(id);
    this.#parts.prompts.remove(prompt);
    if (this.#parts.isResident) this.#parts.courier.serve(prompt.nodeId);
  }

  /** One that can still be changed. */
  waiting(id: string): StoredPrompt {
    const prompt = this.#parts.prompts.find(id);
    if (!prompt || prompt.state === "taken")
      throw new Error(`No prompt ${id} is waiting. It may have been taken or cancelled.`);
    if (prompt.state === "entering" && !this.#parts.courier.holdAt(prompt.nodeId)?.isStuck)
      throw new Error("That prompt is going in just now.");
    return prompt;
  }

  #store(prompt: StoredPrompt): void {
    const { prompts, marks, backups, courier } = this.#parts;
    prompts.assertRoomFor(prompt.text);
    prompts.save(prompt);
    if (marks.of(prompt.nodeId).question?.isAnswered) marks.set(prompt.nodeId, { question: null });
    backups.flush();
    courier.serve(prompt.nodeId, prompt.id);
  }

  async #assertDeliverable(handle: MachineHandle, nodeId: string): Promise<void> {
    const { layout, prompts, reader, turnEnds, isResident } = this.#parts;
    const [first] = prompts.waitingAt(nodeId);
    if (first?.state === "failed")
      throw new Error(
        `An earlier prompt was not delivered, and this one would wait behind it. ${first.cause} See "moorage prompts".`,
      );
    if (first && !isResident)
      throw new Error(
        `Earlier prompts are waiting, and nothing is running that would deliver them. ${NEEDS_SUPERVISOR}`,
      );
    const began = performance.now();
    for (;;) {
      unwrap((await reader.read(handle, "quick")).listings[layout.node(nodeId).session.socket]);
      await turnEnds.settled();
      const recipient = recipientOf(this.#parts, handle, layout.node(nodeId));
      const verdict = judgeDelivery(recipient);
      if (typeof verdict === "string") return;
      if (recipient.hasCrashed) throw new Error(verdict.reason);
      if (verdict.failAfterMs === undefined || (first && verdict.failAfterMs > PATIENCE_MS)) return;
      const isSettled =
        recipient.front === "a program" && ageOfFront(handle, layout.node(nodeId).session) > ARRIVAL_MS;
      if (isSettled || performance.now() - began >= Math.min(verdict.failAfterMs, PATIENCE_MS))
        throw new Error(verdict.mayBeForced ? `${verdict.reason} ${FORCE}` : verdict.reason);
      await delay(300);
    }
  }

  /** Waits while it is going in. A lone command takes back what it cannot deliver. */
  async #follow(nodeId: string, id: string): Promise<Acceptance> {
    const { prompts, courier, isResident } = this.#parts;
    const isLeft = (hold: Hold & { isStuck: boolean; since: number }) =>
      isResident
        ? !hold.isBrief
        : hold.isStuck || (hold.reason === WORKING.reason && performance.now() - hold.since > 3000);
    const isOnItsWay = () => {
      const [state, hold] = [prompts.find(id)?.state, courier.holdAt(nodeId)];
      return (
        (state === "queued" || state === "entering") &&
        prompts.waitingAt(nodeId)[0]?.id === id &&
        !(hold && isLeft(hold))
      );
    };
    await pollUntil(() => !isOnItsWay(), isResident ? PATIENCE_MS : LONE_PATIENCE_MS, 25);

    const prompt = prompts.find(id);
    if (prompt?.state === "failed")
      throw new Error(
        `The prompt was not delivered. ${prompt.cause} It is kept as ${id}: see "moorage prompts".`,
      );
    if (!prompt && !prompts.findDone(id)) throw new Error("The prompt was cancelled, or its node was ended.");
    if (!prompt || prompt.state === "taken") return { queued: false, reason: null };
    const reason = courier.waiting().find((each) => each.id === id)?.reason ?? null;
    if (isResident) return { queued: true, reason };
    if (prompt.state === "entering")
      throw new Error(
        `The prompt is at its agent, which has not taken it. It is kept as ${id}, and goes on once Moorage runs.`,
      );
    prompts.remove(prompt);
    throw new Error(
      `The prompt was not sent. ${reason ? `${reason} ` : ""}Nothing is running that would deliver it later. ${NEEDS_SUPERVISOR}`,
    );
  }
}
