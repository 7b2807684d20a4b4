import { setTimeout as delay } from "node:timers/promises";
import { identityKey } from "../../protocol/identity.ts";
import { NOTHING_TO_SEND, pasteOf } from "../../protocol/message-text.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { LOCAL } from "../../protocol/places.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import { memberRows } from "../accounting/targets.ts";
import { findFrontAgent } from "../agents/recognise.ts";
import type { Pane, TmuxSession } from "../machine/snapshot.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Observation } from "../sessions/observer.ts";
import { CHEAP, findSession } from "../sessions/observer.ts";
import { requireWriter } from "../sessions/ownership.ts";
import type { Core } from "../supervisor/core.ts";
import { inSessionQueue } from "./end-session.ts";

/** Agents take an Enter that comes right after a paste for a part of it. */
const SETTLE_MS = 200;

const FORCE = "Pass --force to send it anyway.";

/** Returns a last check, which throws if that agent has left the front or has begun to ask. */
async function requireListeningAgent(
  core: Core,
  handle: MachineHandle,
  { account }: Observation,
  session: TmuxSession,
  pane: Pane,
) {
  const group = unwrap(account).groups.get(session.life);
  const rows = memberRows(group ? [group] : []);
  const found = findFrontAgent(core.agents.all(), rows, pane.pid);
  const noAgent = `No agent is in front in ${session.name}, so the text could run as a command. ${FORCE}`;
  if (!found) throw new Error(noAgent);
  const frontGroupId = rows.find(({ pid }) => pid === pane.pid)?.frontGroupId;

  return async () => {
    const { tracker, observer } = handle;
    await observer.list();
    await tracker.refresh();
    const running = tracker
      .agentsOf(session.life)
      .find((each) => identityKey(each.found.row) === identityKey(found.row));
    const fronts = await tracker.fronts();
    const agent = fronts.get(found.row.pid);
    if (
      !running ||
      agent?.start !== found.row.start ||
      agent.stopped ||
      fronts.get(pane.pid)?.frontGroupId !== frontGroupId
    )
      throw new Error(noAgent);
    if (running.turn === "needs-you")
      throw new Error(
        `${found.agent.label} is asking something in ${session.name}, and would take the text for its answer. ${FORCE}`,
      );
  };
}

/** Pastes a text into a session's active pane, and presses Enter. */
export async function sendText(core: Core, ref: SessionRef, text: string, force: boolean): Promise<void> {
  const paste = pasteOf(text);
  if (!paste) throw new Error(NOTHING_TO_SEND);
  const remedy =
    ref.machine === LOCAL ? 'Open Moorage, or start "moorage daemon".' : "Open its project in a window.";
  const handle = core.machines.get(ref.machine);

  await inSessionQueue(core, ref, async () => {
    await requireWriter(core, ref, remedy);
    const observation = await handle.observer.observe(CHEAP);
    await handle.tracker.caughtUp();
    const session = findSession(observation.listings, ref);
    const pane = session?.panes.find(({ active }) => active);
    if (session?.hasUnreadablePane)
      throw new Error(`Nothing was sent: what tmux says of a pane of ${ref.name} could not be understood.`);
    if (!session || !pane) throw new Error(`${ref.name} has just ended.`);
    const check = force ? null : await requireListeningAgent(core, handle, observation, session, pane);

    await check?.();
    core.activity.seeTyped(ref.life, paste);
    await handle.tmux.paste(session, pane, paste);
    await delay(SETTLE_MS);
    await check?.().catch((error) => {
      throw new Error(`The text was pasted, but Enter was not pressed. ${reasonOf(error)}`);
    });
    core.activity.seeTyped(ref.life, "\r");
    await handle.tmux.within(session, [["send-keys", "-t", pane.id, "Enter"]]);
  });
}
