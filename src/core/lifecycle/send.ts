import { setTimeout as delay } from "node:timers/promises";
import { identityKey } from "../../protocol/identity.ts";
import { NOTHING_TO_SEND, pasteOf } from "../../protocol/message-text.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { reasonOf, unwrap } from "../../protocol/reply.ts";
import { memberRows } from "../accounting/targets.ts";
import { shellOf } from "../accounting/terminal-shell.ts";
import type { Agent } from "../agents/agent.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { findFrontAgent } from "../agents/recognise.ts";
import type { Activity } from "../sessions/activity.ts";
import { inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { Reader } from "../sessions/reader.ts";
import type { View } from "../sessions/view.ts";
import { findSession, type Pane, type TmuxSession } from "../tmux/session.ts";
import type { Owners } from "./owners.ts";

/** Agents take an Enter that comes right after a paste for a part of it. */
const SETTLE_MS = 200;

const FORCE = "Pass --force to send it anyway.";

type Parts = { owners: Owners; reader: Reader; agents: AgentLibrary; activity: Activity };

/** Returns a last check, which throws if that agent has left the front or has begun to ask. */
function requireListeningAgent(
  agents: Agent[],
  handle: MachineHandle,
  { account }: View,
  session: TmuxSession,
  pane: Pane,
) {
  const group = unwrap(account).groups.get(session.run);
  const rows = memberRows(group ? [group] : []);
  const shell = shellOf(rows, pane.pid);
  const found = shell && findFrontAgent(agents, rows, shell.pid);
  const noAgent = `No agent is in front in ${session.name}, so the text could run as a command. ${FORCE}`;
  if (!found) throw new Error(noAgent);

  return async () => {
    const { tracker, observer } = handle;
    await observer.list();
    await tracker.refresh();
    const running = tracker
      .agentsOf(session.run)
      .find((each) => identityKey(each.found.row) === identityKey(found.row));
    const states = await tracker.processStates();
    const agent = states.get(found.row.pid);
    if (
      !running ||
      agent?.start !== found.row.start ||
      agent.stopped ||
      states.get(shell.pid)?.frontGroupId !== shell.frontGroupId
    )
      throw new Error(noAgent);
    if (running.turn === "needs-you")
      throw new Error(
        `${found.agent.label} is asking something in ${session.name}, and would take the text for its answer. ${FORCE}`,
      );
  };
}

/** Pastes a text into a session's active pane, and presses Enter. */
export async function sendText(
  { owners, reader, agents, activity }: Parts,
  handle: MachineHandle,
  ref: SessionRef,
  text: string,
  force: boolean,
): Promise<void> {
  const paste = pasteOf(text);
  if (!paste) throw new Error(NOTHING_TO_SEND);
  const remedy = handle.machine.can.seeSupervisor
    ? 'Open Moorage, or start "moorage daemon".'
    : "Open its project in a window.";

  await inSessionQueue(handle, ref, async () => {
    await owners.requireWriter(handle, ref, remedy);
    const view = await reader.read(handle, "quick");
    const session = findSession(view.listings, ref);
    const pane = session?.panes.find(({ active }) => active);
    if (session?.hasUnreadablePane)
      throw new Error(`Nothing was sent: what tmux says of a pane of ${ref.name} could not be understood.`);
    if (!session || !pane) throw new Error(`${ref.name} has just ended.`);
    const check = force ? null : requireListeningAgent(agents.all(), handle, view, session, pane);

    await check?.();
    activity.seeTyped(ref.run, paste);
    await handle.tmux.paste(session, pane, paste);
    await delay(SETTLE_MS);
    await check?.().catch((error) => {
      throw new Error(`The text was pasted, but Enter was not pressed. ${reasonOf(error)}`);
    });
    activity.seeTyped(ref.run, "\r");
    await handle.tmux.within(session, [["send-keys", "-t", pane.id, "Enter"]]);
  });
}
