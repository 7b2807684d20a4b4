import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { indexBy } from "../../../protocol/collections.ts";
import type { WaitingPrompt } from "../../../protocol/prompts.ts";
import { reasonOf } from "../../../protocol/reply.ts";
import { type Hold, IN_QUEUE, LET_IN, WORKING } from "../../policy/delivery.ts";
import type { Fleet, MachineHandle } from "../../sessions/handle.ts";
import type { StoredNode } from "../../store/layout.ts";
import { excerptOf, type StoredPrompt } from "../../store/prompts.ts";
import type { Store } from "../../store/store.ts";
import { Announcer } from "../../support/announcer.ts";
import { nextLook } from "../../support/pace.ts";
import { Delivery, type DeliveryParts } from "./delivery.ts";
import { findTurn } from "./entering.ts";

type Parts = DeliveryParts &
  Pick<Store, "log" | "isOpen"> & {
    machines: Fleet;
    isResident: boolean;
    report(task: string, error: unknown): void;
  };

type Held = Hold & { promptId: string; since: number; isStuck: boolean };

/** The work on one node's prompts. `judged` is how many of its `stirs` came before the step that ended last. */
type Round = { stirs: number; judged: number; endRest?: () => void };

const STEP_MS = 30;
/** Whatever no event tells of is noticed by then. It reads nothing. */
const REST_MS = 1000;
/** A step that takes longer is shown with its reason. */
const BRIEF_MS = 12_000;

/** Works through each node's prompts, one at a time and in their order. */
export class Courier {
  /** Why a prompt waits has changed. */
  readonly changed = new Announcer();
  readonly #parts: Parts;
  readonly #rounds = new Map<string, Round>();
  readonly #holds = new Map<string, Held>();
  /** A lone command is about to exit, so it begins no prompt but its own. */
  readonly #own = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
    for (const source of [parts.marks.changed, parts.prompts.changed, parts.queue.answered])
      source.listen((nodeId) => this.stir(nodeId));
  }

  follow({ machine, tracker }: MachineHandle): void {
    tracker.changed.listen(({ socket, run }) => {
      const node = this.#parts.layout.nodeOf({ machine: machine.id, socket, run });
      if (node) this.stir(node.id);
    });
    // Somebody may have pressed Enter on one that had failed.
    tracker.turned.listen(async ({ session: { socket, run } }) => {
      const { layout, prompts, machines, report } = this.#parts;
      const [prompt] = prompts.of(layout.nodeOf({ machine: machine.id, socket, run })?.id ?? null);
      if (prompt?.state !== "failed" || !prompt.attempt) return;
      const { id, nodeId, text, attempt } = prompt;
      try {
        const { turn } = await findTurn(
          machines.get(machine.id),
          { text, attempt },
          tracker.agentOf(run)?.conversation ?? null,
        );
        if (!turn || prompts.find(id) !== prompt) return;
        prompts.save({ id, nodeId, text, state: "taken", attempt });
        this.serve(nodeId);
      } catch (error) {
        report("looking for a prompt that had failed", error);
      }
    });
  }

  /** Takes up what an earlier supervisor has left, or what came back with a node. */
  serveAll(): void {
    for (const { nodeId } of this.#parts.prompts.all()) this.serve(nodeId);
  }

  serve(nodeId: string, ownPromptId?: string): void {
    if (ownPromptId && !this.#parts.isResident) this.#own.add(ownPromptId);
    if (this.#rounds.has(nodeId)) return;
    const round = { stirs: 0, judged: 0 };
    this.#rounds.set(nodeId, round);
    this.#work(nodeId, round).catch((error) => this.#parts.report("delivering a prompt", error));
  }

  isServing(nodeId: string): boolean {
    return this.#rounds.has(nodeId);
  }

  /** What holds up that node's first prompt may have changed, so it is judged again at once. */
  stir(nodeId: string): void {
    const round = this.#rounds.get(nodeId);
    if (!round) return;
    round.stirs++;
    round.endRest?.();
  }

  /** Its hold is from before it was last stirred, and so may be over. */
  isReconsidering(nodeId: string): boolean {
    const round = this.#rounds.get(nodeId);
    return round !== undefined && round.judged < round.stirs;
  }

  /** Why the first prompt of a node does not go on. */
  holdAt(nodeId: string): Held | null {
    const [hold, [first]] = [this.#holds.get(nodeId), this.#parts.prompts.of(nodeId)];
    return hold && hold.promptId === first?.id ? hold : null;
  }

  /** Why none of a node's prompts goes on until somebody does something. */
  whyStuck(nodeId: string): string | null {
    const [[first], hold] = [this.#parts.prompts.of(nodeId), this.holdAt(nodeId)];
    if (first?.state === "failed") return `The prompt ${first.id} was not delivered. ${first.cause}`;
    return hold?.isStuck ? hold.reason : null;
  }

  waiting(): WaitingPrompt[] {
    const { prompts, layout, queue, machines } = this.#parts;
    const places = indexBy(
      machines.all().flatMap(({ machine }) => queue.placesOn(machine.id)),
      ({ node }) => node.id,
    );
    return prompts.all().flatMap((prompt) => {
      const { id, nodeId, state } = prompt;
      if (state === "taken") return [];
      const [first] = prompts.of(nodeId);
      const hold = this.holdAt(nodeId);
      const isNext = prompt === prompts.waitingAt(nodeId)[0];
      const queued =
        isNext && !hold?.isBrief && (!hold || hold.reason === IN_QUEUE.reason) && places.get(nodeId);
      const own = queued
        ? `It is number ${queued.place} in the queue. ${queued.reason}`
        : hold?.reason === IN_QUEUE.reason
          ? LET_IN.reason
          : hold?.reason;
      const waitsFor = isNext ? (hold?.isBrief ? null : own) : "An earlier prompt is waiting.";
      return {
        ...{
          id,
          nodeId,
          state,
          name: layout.node(nodeId).session.name,
          excerpt: excerptOf(prompt),
        },
        reason: prompt.state === "failed" ? prompt.cause : (waitsFor ?? null),
        place: queued ? queued.place : null,
        isStuck: first !== undefined && this.whyStuck(nodeId) !== null,
      };
    });
  }

  async #work(nodeId: string, round: Round): Promise<void> {
    const { layout, prompts, machines, queue, isOpen, isResident } = this.#parts;
    const { session } = layout.node(nodeId);
    const handle = machines.get(session.machine);
    const release = handle.vigil.keep(session);
    let current: { id: string; delivery: Delivery } | undefined;
    try {
      for (;;) {
        await nextTurn();
        const [node, prompt] = isOpen() ? [layout.findNode(nodeId), prompts.of(nodeId)[0]] : [];
        if (!node || !prompt || prompt.state === "failed") return;
        const { id } = prompt;
        if (!isResident && prompt.state !== "taken" && !this.#own.has(id)) return;
        if (current?.id !== id)
          current = { id, delivery: new Delivery(this.#parts, handle, (hold) => this.#note(prompt, hold)) };
        const { stirs } = round;
        const stirred = new Promise<void>((resolve) => {
          round.endRest = resolve;
        });
        // A link that drops or a tmux that is slow says nothing of the prompt, so it is tried again.
        const hold = await current.delivery
          .step(node, prompt)
          .catch((error): Hold => ({ reason: reasonOf(error), stuckAfterMs: 60_000 }));
        if (!isOpen()) return;
        if (!hold) this.#holds.delete(nodeId);
        const held = hold && this.#note(prompt, hold);
        const isConfirmed = held?.isStuck && round.judged < stirs;
        round.judged = stirs;
        if (isConfirmed) this.changed.announce();
        if (held) await this.#rest(handle, node, held, stirred);
      }
    } finally {
      this.#rounds.delete(nodeId);
      this.#holds.delete(nodeId);
      release();
      if (isOpen() && (queue.isAdmitted(nodeId) || (isResident && !queue.has(nodeId)))) queue.leave(nodeId);
      this.changed.announce();
    }
  }

  async #rest({ tracker }: MachineHandle, node: StoredNode, hold: Held, stirred: Promise<void>) {
    const { promptId, since, isBrief, isStuck } = hold;
    // It could not use a place in the queue now, and would keep it from others.
    if (isStuck || hold.reason === WORKING.reason) this.#parts.queue.leave(node.id);
    const { failAfterMs = Number.POSITIVE_INFINITY, lookEveryMs } = hold;
    if (performance.now() - since >= failAfterMs) return this.#fail(node, promptId, hold.reason);
    const pause = delay(isBrief ? STEP_MS : (lookEveryMs ?? REST_MS), "rested", {
      ref: !this.#parts.isResident,
    });
    const hasRested = await (isBrief ? pause : Promise.race([pause, stirred]));
    if (hasRested && (isBrief || lookEveryMs)) await nextLook();
    // A lone command has no timers.
    if (hasRested && this.#parts.isOpen())
      await Promise.all([
        lookEveryMs && tracker.lookAt(node.session.run),
        this.#parts.isResident || tracker.tick(),
      ]).catch(() => {});
  }

  #note({ id, nodeId }: StoredPrompt, hold: Hold): Held {
    const before = this.holdAt(nodeId);
    const isSame = before?.reason === hold.reason && before.edition === hold.edition;
    const since = isSame ? before.since : performance.now();
    const isStuck = performance.now() - since >= (hold.stuckAfterMs ?? Number.POSITIVE_INFINITY);
    const isBrief = Boolean(hold.isBrief) && performance.now() - since < BRIEF_MS;
    const held = { ...hold, promptId: id, since, isStuck, isBrief };
    this.#holds.set(nodeId, held);
    if (!isSame || before.isStuck !== isStuck || before.isBrief !== isBrief) this.changed.announce();
    return held;
  }

  #fail({ session, title }: StoredNode, id: string, cause: string): void {
    const { prompts, log, turnEnds } = this.#parts;
    const prompt = prompts.find(id);
    if (!prompt) return;
    prompts.save({ ...prompt, state: "failed", cause });
    turnEnds.needsYou(session);
    log.add({ ...session, action: "undelivered", title, by: "Moorage", reason: cause, bytes: null });
  }
}
