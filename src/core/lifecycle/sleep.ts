import PQueue from "p-queue";
import type { SessionRef } from "../../protocol/names.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import { whyNotOurs } from "../policy/spare.ts";
import type { Activity } from "../sessions/activity.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import { locate, type SessionView, sessionIn, type View } from "../sessions/view.ts";
import type { Cause } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { type Endings, JustAttached } from "./end-session.ts";
import { resumptionOf, saveScreen } from "./remember.ts";
import type { Starts } from "./start.ts";

export type SleepRequest = {
  cause: Cause;
  /** Why it must not sleep. It is asked again at the last moment. A sleep that is forced has none. */
  objection: ((session: SessionView, view: View) => string | null) | null;
  /** Nobody asked for this very session, so a client that attaches meanwhile saves it. */
  unlessAttached: boolean;
};

type Parts = Pick<Store, "layout" | "screens" | "backups"> & {
  reader: Reader;
  activity: Activity;
  starts: Starts;
  endings: Endings;
};

/** Each holds its whole scrollback in memory for a while. */
export const SLEEPS_AT_ONCE = 8;

export class Sleeps {
  readonly #parts: Parts;
  readonly #queues = new WeakMap<MachineHandle, PQueue>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Saves all that a wake needs, and only then ends the session. An orphan is adopted first. */
  sleep(handle: MachineHandle, asked: SessionRef, request: SleepRequest): Promise<Receipt> {
    const queue = this.#queues.get(handle) ?? new PQueue({ concurrency: SLEEPS_AT_ONCE });
    this.#queues.set(handle, queue);
    return queue.add(() => this.#sleep(handle, asked, request), { priority: request.unlessAttached ? 0 : 1 });
  }

  async #sleep(handle: MachineHandle, asked: SessionRef, request: SleepRequest): Promise<Receipt> {
    const { layout, backups, reader, starts, endings, activity } = this.#parts;
    const choose = (view: View) => [this.#judge(view, asked, request).ref.run];
    const verified = await reader.verify(
      handle,
      await reader.read(handle, "judging"),
      choose,
      request.objection ? "work too" : "transcripts",
    );
    const early = this.#judge(verified, asked, request);
    const { id, session: ref } = layout.nodeOf(asked) ?? (await starts.adopt(handle, asked));

    return inSessionQueue(handle, ref, async () => {
      const cannotSave = (error: unknown): never => {
        activity.seeFailedSleep(ref.run, reasonOf(error));
        throw new Error(`Nothing was ended, since what a wake needs could not be saved: ${reasonOf(error)}`);
      };
      await saveScreen(this.#parts, handle, id, early.listed, "all").catch(cannotSave);
      const last = await reader.read(handle, "beforeSleep");
      const view = request.objection ? await reader.withWorkSince(handle, last, ref.run) : last;
      const { agent, listed } = this.#judge(view, ref, request);
      if (agent?.presence.conversation !== early.agent?.presence.conversation)
        throw new Error("Its conversation changed just now.");
      try {
        const running = handle.tracker.agentOf(ref.run);
        if (running) layout.setResumption(id, resumptionOf(running, layout.node(id)));
        backups.secure();
      } catch (error) {
        cannotSave(error);
      }
      const { cause, unlessAttached } = request;
      return endings
        .end(handle, view, listed, { session: ref, purpose: "sleep", cause, unlessAttached })
        .catch((error) => {
          if (!(error instanceof JustAttached)) activity.seeFailedSleep(ref.run, reasonOf(error));
          throw error;
        });
    });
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
  ({ name }: SessionRef) =>
  (error: unknown): never => {
    throw new Error(`${name} was not put to sleep. ${reasonOf(error)}`);
  };
