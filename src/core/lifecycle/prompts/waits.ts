import { NEEDS_SUPERVISOR } from "../../../protocol/message-text.ts";
import type { SessionRef } from "../../../protocol/names.ts";
import type { InputOf, OutputOf } from "../../../protocol/operations.ts";
import type { Settled } from "../../../protocol/prompts.ts";
import { isReachable } from "../../machine/link.ts";
import type { Fleet, MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import type { Reader } from "../../sessions/reader.ts";
import type { Store } from "../../store/store.ts";
import { Announcer } from "../../support/announcer.ts";
import { pollUntil } from "../../support/clock.ts";
import type { Queue } from "../budget/queue.ts";
import type { TurnEnds } from "../turn-ends.ts";
import { tellQuestion } from "./answer.ts";
import type { Courier } from "./courier.ts";

type Parts = Pick<Store, "layout" | "prompts" | "marks" | "log" | "isWritable"> & {
  machines: Fleet;
  states: NodeStates;
  reader: Reader;
  courier: Courier;
  queue: Queue;
  turnEnds: TurnEnds;
  isResident: boolean;
};

type Followed = InputOf<"turn.wait">["sessions"][number];
type Standing = Pick<Settled, "outcome" | "reason">;

const FINISHED: Standing = { outcome: "finished", reason: null };
const ended = (reason: string): Standing => ({ outcome: "ended", reason });

/** Tells when a session has had its turns, or cannot go on alone. It reads once, and then only listens. */
export class Waits {
  readonly #parts: Parts;
  readonly #stirred = new Announcer();

  constructor(parts: Parts) {
    this.#parts = parts;
    const { layout, prompts, marks, states, courier, queue } = parts;
    for (const { changed } of [layout, prompts, marks, states, courier, queue])
      changed.listen(() => this.#stirred.announce());
  }

  follow({ observer, tracker }: MachineHandle): void {
    for (const source of [observer.listed, tracker.changed, tracker.applied])
      source.listen(() => this.#stirred.announce());
  }

  /** Each is told to `onSettled` as it comes, and stays as it was then. */
  async forSessions(
    all: Followed[],
    any: boolean,
    signal: AbortSignal,
    onSettled: (each: Settled) => void,
  ): Promise<Settled[]> {
    const told = new Map<Followed, Promise<Settled>>();
    await this.#until(all, signal, () => {
      for (const each of all) {
        const standing = told.has(each) ? null : this.#standingOf(each);
        if (!standing) continue;
        const telling = this.#tell(each, standing);
        told.set(each, telling);
        void telling.then(onSettled);
      }
      return told.size >= (any ? 1 : all.length);
    });
    return Promise.all(all.flatMap((each) => told.get(each) ?? []));
  }

  async forPrompt(nodeId: string, id: string, signal: AbortSignal): Promise<OutputOf<"turn.waitForPrompt">> {
    const { layout, prompts } = this.#parts;
    const node = layout.findNode(nodeId);
    const none = { isTaken: false, reply: null, question: null, questionId: null };
    if (!node) return { ...none, ...ended("Its node was ended.") };
    const followed = { nodeId, session: node.session };
    const standing = await this.#until([followed], signal, (): Standing | null => {
      if (prompts.find(id)) return this.#standingOf(followed);
      const done = prompts.findDone(id);
      return done
        ? { outcome: done.outcome, reason: done.reason }
        : ended("The prompt was cancelled, or its node was ended.");
    });
    const { name, ...settled } = await this.#tell(followed, standing);
    const done = prompts.findDone(id);
    return {
      ...settled,
      isTaken: done !== null || prompts.find(id)?.state === "taken",
      reply: done?.reply ?? null,
    };
  }

  async #until<Result>(
    all: Followed[],
    signal: AbortSignal,
    check: () => Result,
  ): Promise<NonNullable<Result>> {
    const { machines, reader, turnEnds, courier, layout, isResident, isWritable } = this.#parts;
    const handles = [...new Set(all.map(({ session }) => session.machine))].map((id) => machines.get(id));
    const releases = all.map(({ session }) => machines.get(session.machine).vigil.keep(session));
    const stir = () => this.#stirred.announce();
    signal.addEventListener("abort", stir);
    try {
      await Promise.all(handles.map((handle) => isReachable(handle.machine) && reader.read(handle, "quick")));
      await turnEnds.settled();
      const ids = all.flatMap(({ nodeId }) => layout.findNode(nodeId)?.id ?? []);
      for (const id of ids) if (courier.whyStuck(id)) courier.stir(id);
      if (!isResident && isWritable) {
        for (const id of ids) courier.serve(id);
        const isJudged = (id: string) => courier.holdAt(id) && !courier.isReconsidering(id);
        await pollUntil(() => ids.every((id) => !courier.isServing(id) || isJudged(id)), 5000);
      }
      for (;;) {
        signal.throwIfAborted();
        const result = check();
        if (result) return result;
        if (!isResident) throw new Error(`Nothing is running that could wait for it. ${NEEDS_SUPERVISOR}`);
        await this.#stirred.next();
      }
    } finally {
      for (const release of releases) release();
    }
  }

  #sessionOf({ session, nodeId }: Followed): SessionRef {
    return this.#parts.layout.findNode(nodeId)?.session ?? session;
  }

  async #tell(followed: Followed, standing: Standing): Promise<Settled> {
    const session = this.#sessionOf(followed);
    const handle = this.#parts.machines.get(session.machine);
    // That it needs you holds even if its question cannot be read.
    const asked =
      standing.outcome === "needs-you" &&
      (await tellQuestion(this.#parts, handle, session).catch(() => null));
    const { question = null, questionId = null } = asked || {};
    return { name: session.name, ...standing, question, questionId };
  }

  /** Null while it goes on. */
  #standingOf(followed: Followed): Standing | null {
    const { layout, prompts, marks, states, courier, queue, machines } = this.#parts;
    const { nodeId } = followed;
    const [node, session] = [layout.findNode(nodeId), this.#sessionOf(followed)];
    if (nodeId && !node) return ended("Its node was ended.");
    const { observer, tracker } = machines.get(session.machine);
    const state = node
      ? states.of(node).state
      : observer.listings?.[session.socket].ok && (observer.sessionOf(session) ? "live" : "exited");
    if (!state || state === "starting" || state === "ending" || state === "unreachable") return null;

    const { cut, turn } = marks.of(nodeId);
    const panes = tracker.panesOf(session.run);
    const turns = tracker.agentsOf(session.run).map((running) => running.turn);
    if (cut?.how === "crashed") return { outcome: "crashed", reason: "Its agent died in a turn." };
    const stuck = nodeId && !courier.isReconsidering(nodeId) && courier.whyStuck(nodeId);
    if (prompts.of(nodeId)[0]?.state === "entering" && !stuck) return null;
    if (turns.includes("needs-you")) return { outcome: "needs-you", reason: null };
    if (stuck && !turns.includes("working")) return { outcome: "needs-you", reason: stuck };
    if (turn || prompts.of(nodeId).length > 0 || (node && queue.has(node.id))) return null;
    if (cut) return ended("Its agent was ended in a turn.");
    const unfollowed = tracker.agentsOf(session.run).find(({ agent }) => !agent.integration);
    if (unfollowed)
      throw new Error(
        `Moorage cannot tell when ${unfollowed.agent.label}, in ${layout.mention(session)}, has finished a turn.`,
      );
    if (turns.length > 0) return turns.every((each) => each === "idle") ? FINISHED : null;
    if (state === "asleep" && node?.resumption) return FINISHED;
    return panes.every(({ isVacant }) => isVacant) ? ended("No agent runs in it.") : null;
  }
}
