import type { SessionRef } from "../../protocol/names.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { Receipt } from "../../protocol/sessions.ts";
import type { TmuxSession } from "../machine/snapshot.ts";
import { type Candidate, whyNotOurs } from "../policy/spare.ts";
import { candidateOf, checkTranscripts } from "../sessions/candidates.ts";
import { CHEAP, EXACT } from "../sessions/observer.ts";
import type { Core } from "../supervisor/core.ts";
import { adoptSession } from "./adopt.ts";
import { endSession, inSessionQueue, locate } from "./end-session.ts";
import type { Cause } from "./ledger.ts";
import { replaceResumption, resumptionOf } from "./remember.ts";

export type SleepRequest = {
  cause: Cause;
  /** Why it must not sleep. It is asked again at the last moment. */
  objection(session: Candidate): string | null;
  /** Nobody asked for this very session, so a client that attaches meanwhile saves it. */
  unlessAttached: boolean;
};

/** Saves what a node shows, and where its shell is. */
export async function saveScreen(
  core: Core,
  nodeId: string,
  session: TmuxSession,
  lines: number | "all",
): Promise<void> {
  const { text, folder } = await core.machines
    .get(core.layout.node(nodeId).session.machine)
    .tmux.capture(session, lines);
  await core.screens.save(nodeId, text);
  const node = core.layout.node(nodeId);
  if (folder && folder !== node.folder) core.layout.saveNodes({ ...node, folder });
}

async function examine(core: Core, ref: SessionRef, look: "early" | "last", { objection }: SleepRequest) {
  const handle = core.machines.get(ref.machine);
  const observation = await handle.observer.observe(look === "last" ? EXACT : CHEAP);
  const session = locate(observation, ref);
  if (!session)
    throw new Error(core.layout.nodeOf(ref) ? "It is asleep already." : "There is no such session.");
  // The last table must not grow old while another is read.
  await (look === "last" ? handle.tracker.refreshKnown() : handle.tracker.refresh());
  core.activity.heartbeat();
  const candidate = candidateOf(core, handle, observation, session);
  const reason = whyNotOurs(candidate, "all") ?? objection(candidate);
  if (reason) throw new Error(reason);
  return { observation, session };
}

/** Saves all that a wake needs, and only then ends the session. An orphan is adopted first. */
export async function sleepSession(core: Core, asked: SessionRef, request: SleepRequest): Promise<Receipt> {
  const handle = core.machines.get(asked.machine);
  await core.claims.refresh(asked.machine);
  const { session: first } = await examine(core, asked, "early", request);
  await handle.tracker.refresh(asked.life);
  await checkTranscripts(handle, [asked.life]);
  const checked = handle.tracker.agentOf(asked.life)?.conversation;
  if (!core.layout.nodeOf(asked)) await examine(core, asked, "early", request);
  const { id, session: ref } = core.layout.nodeOf(asked) ?? (await adoptSession(core, asked));

  return inSessionQueue(core, ref, async () => {
    const cannotSave = (error: unknown): never => {
      throw new Error(`Nothing was ended, since what a wake needs could not be saved: ${reasonOf(error)}`);
    };
    await saveScreen(core, id, first, "all").catch(cannotSave);
    const { observation, session } = await examine(core, ref, "last", request);
    const running = handle.tracker.agentOf(ref.life);
    if (running?.conversation !== checked) throw new Error("Its conversation changed just now.");
    try {
      const node = core.layout.node(id);
      if (running) replaceResumption(core, node, resumptionOf(running, node));
      core.layout.flush();
    } catch (error) {
      cannotSave(error);
    }
    const { cause, unlessAttached } = request;
    return endSession(core, session, observation, {
      session: ref,
      purpose: "sleep",
      cause,
      spare: [],
      unlessAttached,
    });
  });
}
