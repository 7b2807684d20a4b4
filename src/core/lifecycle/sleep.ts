import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { AgentLibrary } from "../agents/library.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { lossesOf, whyNotOurs } from "../policy/spare.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import { locate, type SessionView, sessionIn, type View } from "../sessions/view.ts";
import type { Cause } from "../store/ledger.ts";
import type { Resumption } from "../store/resumption.ts";
import type { Store } from "../store/store.ts";
import { keysOf, type TmuxSession } from "../tmux/session.ts";
import { type AdoptionParts, adopt } from "./adopt.ts";
import { askConversation, PATIENCE_MS } from "./ask.ts";
import { type Endings, JustAttached } from "./end-session.ts";
import type { Keepsakes } from "./keepsakes.ts";
import type { Remembrance } from "./remember.ts";
import { saveScreens } from "./screens.ts";

export type SleepRequest = {
  cause: Cause;
  /** Why it must not sleep. It is asked again at the last moment. A sleep that is forced has none. */
  objection: ((session: SessionView, view: View) => string | null) | null;
  /** Nobody asked for this very session, so a client that attaches meanwhile saves it. */
  unlessAttached: boolean;
};

type Parts = AdoptionParts &
  Pick<Store, "screens" | "backups" | "prompts"> & {
    agents: AgentLibrary;
    reader: Reader;
    remembrance: Remembrance;
    keepsakes: Keepsakes;
    endings: Endings;
  };

/** Each holds its whole scrollback in memory for a while. */
export const SLEEPS_AT_ONCE = 8;

/** An empty prompt proves nothing until the agent has had time to show the last key, whose time comes in whole seconds. */
const ECHO_MS = 2000;

const slotsOf = ({ panes, deadPanes }: TmuxSession) =>
  [...panes, ...deadPanes]
    .map(({ slot }) => slot)
    .sort()
    .join();
const conversationsIn = ({ tracker }: MachineHandle, run: RunId) =>
  tracker
    .agentsOf(run)
    .map(({ conversation }) => conversation)
    .sort()
    .join();

const whyNoWayBack = ({ missing, conversation, isFresh }: Resumption): string | null =>
  missing ?? (conversation || isFresh ? null : "Its agent did not tell which conversation it has open.");

export class Sleeps {
  readonly #parts: Parts;
  readonly #queues = new WeakMap<MachineHandle, PQueue>();
  /** The reaper and the budget may choose the same session. */
  readonly #unasked = new Set<RunId>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Saves all that a wake needs, and only then ends the session. An orphan is adopted first. */
  async sleep(handle: MachineHandle, asked: SessionRef, request: SleepRequest): Promise<Receipt> {
    const isUnasked = request.unlessAttached;
    if (isUnasked && this.#unasked.has(asked.run)) throw new Error("It is being put to sleep already.");
    if (isUnasked) this.#unasked.add(asked.run);
    const queue = this.#queues.get(handle) ?? new PQueue({ concurrency: SLEEPS_AT_ONCE });
    this.#queues.set(handle, queue);
    return queue
      .add(() => this.#sleep(handle, asked, request), { priority: isUnasked ? 0 : 1 })
      .finally(() => isUnasked && this.#unasked.delete(asked.run));
  }

  async #sleep(handle: MachineHandle, asked: SessionRef, request: SleepRequest): Promise<Receipt> {
    const { layout, reader } = this.#parts;
    const choose = (view: View) => [this.#judge(view, asked, request).ref.run];
    const verified = await reader.verify(
      handle,
      await reader.read(handle, "judging"),
      choose,
      request.objection ? "work too" : "transcripts",
    );
    const { listed } = this.#judge(verified, asked, request);
    const { id, session: ref } = layout.nodeOf(asked) ?? (await adopt(this.#parts, handle, asked));
    return inSessionQueue(handle, ref, () => this.#saveAndEnd(handle, id, listed, request)).finally(() => {
      for (const running of handle.tracker.agentsOf(ref.run)) running.answer = null;
    });
  }

  async #saveAndEnd(
    handle: MachineHandle,
    id: string,
    early: TmuxSession,
    request: SleepRequest,
  ): Promise<Receipt> {
    const { layout, prompts, backups, reader, endings, activity, remembrance, keepsakes, agents } =
      this.#parts;
    const { machine, tracker } = handle;
    const { cause, unlessAttached, objection } = request;
    const ref = layout.node(id).session;
    const cannotSave = (error: unknown): never => {
      activity.seeFailedSleep(ref.run, reasonOf(error));
      throw new Error(`Nothing was ended, since what a wake needs could not be saved: ${reasonOf(error)}`);
    };
    const store = () => {
      const resumptions = remembrance.store(handle, layout.node(id));
      const obstacle = resumptions.map(whyNoWayBack).find(Boolean);
      if (obstacle && objection) throw new Error(obstacle);
      return resumptions;
    };

    await saveScreens(this.#parts, handle, id, early, "all").catch(cannotSave);
    const settled = await this.#hearOut(handle, ref, early, request);
    const conversations = conversationsIn(handle, ref.run);
    const keep = async () => {
      await remembrance.renewSeals(handle, layout.node(id));
      if (store().length === 0) return;
      await Promise.all([keepsakes.copyTranscripts(machine, id), agents.equip(machine)]);
    };
    await keep().catch((error) => objection && cannotSave(error));

    const last = await reader.read(handle, "beforeSleep");
    const view = objection ? await reader.withWorkSince(handle, last, ref.run) : last;
    const session = this.#judge(view, ref, request);
    if (conversationsIn(handle, ref.run) !== conversations)
      throw new Error("Its conversation changed just now.");
    if (slotsOf(session.listed) !== slotsOf(early)) throw new Error("Its panes changed just now.");
    if (objection && settled && keysOf(session.listed) !== keysOf(settled))
      throw new Error("It was typed into just now.");
    const warnings = objection ? [] : lossesOf(session).map((loss) => `It was forced, although: ${loss}`);
    try {
      const wakeable = store().filter((resumption) => !whyNoWayBack(resumption));
      layout.setResumptions(id, wakeable);
      if (wakeable.length < tracker.agentsOf(ref.run).length)
        warnings.push("It wakes with a shell in place of its agent.");
      backups.secure();
    } catch (error) {
      cannotSave(error);
    }
    // One that was forced would be woken again at once.
    const [waiting] = !objection && session.agent && session.isPromptComing ? prompts.waitingAt(id) : [];
    if (waiting) prompts.save({ ...waiting, state: "failed", cause: "Its node was forced to sleep." });
    const receipt = await endings
      .end(handle, view, session.listed, { session: ref, purpose: "sleep", cause, unlessAttached })
      .catch((error) => {
        if (!(error instanceof JustAttached)) activity.seeFailedSleep(ref.run, reasonOf(error));
        throw error;
      });
    return { ...receipt, warnings: [...warnings, ...receipt.warnings] };
  }

  /**
   * For agents that are judged by their screens: waits for the last key to show, and asks those that have to be asked.
   * Returns the session as it was listed after that, or null if there are none.
   */
  async #hearOut(handle: MachineHandle, ref: SessionRef, early: TmuxSession, request: SleepRequest) {
    const { tracker, observer } = handle;
    if (!tracker.agentsOf(ref.run).some(({ screen }) => screen.wasUnderstood)) return null;
    const keyAt = Math.max(early.lastInputAt, early.typing?.at ?? 0);
    await delay(Math.max(0, Math.min(ECHO_MS, keyAt + ECHO_MS - Date.now())));
    const mustAsk = (running: RunningAgent) =>
      running.agent.integration?.question && !running.restsAtReply(keysOf(early));
    if (!tracker.agentsOf(ref.run).some(mustAsk)) return early;

    const { listed } = this.#judge(await this.#parts.reader.read(handle, "judging"), ref, request);
    if (request.objection && keysOf(listed) !== keysOf(early)) throw new Error("It was typed into just now.");
    for (const { pane, running } of tracker.panesOf(ref.run)) {
      if (!running?.canBeAsked) continue;
      const ask = () => askConversation(handle, { session: listed, pane, running });
      running.answer = await this.#parts.activity.unheard(ref.run, 3 * PATIENCE_MS, ask);
    }
    const asked = await observer.find(ref);
    await tracker.verify([ref.run]);
    return asked;
  }

  /** Throws why the session must stay awake, if it must. */
  #judge(view: View, ref: SessionRef, { objection }: SleepRequest): SessionView {
    const session = locate(view, ref) && sessionIn(view, ref.run);
    if (!session)
      throw new Error(this.#parts.layout.nodeOf(ref) ? "It is asleep already." : "There is no such session.");
    unwrap(view.turns);
    const reason = whyNotOurs(session, "all") ?? objection?.(session, view);
    if (reason) throw new Error(reason);
    return session;
  }
}

export const notSlept =
  (name: string) =>
  (error: unknown): never => {
    throw new Error(`${name} was not put to sleep. ${reasonOf(error)}`);
  };
