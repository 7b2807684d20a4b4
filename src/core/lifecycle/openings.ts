import type { SessionRef } from "../../protocol/names.ts";
import { unwrap } from "../../protocol/reply.ts";
import { shellOf } from "../accounting/terminal-shell.ts";
import { lastOpening, type Opening } from "../machine/openings.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP } from "../sessions/observer.ts";
import { pollUntil } from "../support/clock.ts";
import { isLauncher, NOT_RESUMED, whyNotResumed } from "../tmux/launcher.ts";
import type { TmuxSession } from "../tmux/session.ts";

/** tmux may list a pane as dead before it has its status. */
export const STATUS_MS = 2000;

/** The session whose pane made that opening, if the pane has the conversation still, or is on its way to it. */
async function holderOf(
  { observer, tracker }: MachineHandle,
  { opener }: Opening,
  conversation: string,
): Promise<TmuxSession | null> {
  if (!opener) return null;
  const find = () => tracker.panesOf(opener.run).find(({ pane }) => pane.slot === opener.slot);
  await observer.list();
  const listed = find();
  if (!listed || listed.pane.isLaunching) return listed?.session ?? null;

  unwrap((await observer.observe(CHEAP)).account);
  await tracker.refresh();
  const { running, pane, session = null } = find() ?? {};
  if (running?.conversation) return running.conversation === conversation ? session : null;
  // The launcher stays until its command has ended. One that was typed as an alias has none.
  const shell = pane && shellOf(observer.membersOf(opener.run), pane.pid);
  const isOpening = (shell && isLauncher(shell.argv)) || running?.found.args.includes(conversation);
  return isOpening ? session : null;
}

/** Throws unless the last opening of a conversation is over. An agent that is starting shows in no other way. */
export async function endedOpening(
  handle: MachineHandle,
  { socket }: SessionRef,
  conversation: string,
): Promise<Opening> {
  const { machine, observer } = handle;
  const known = observer.listings?.[socket];
  const { socketPath } = known?.ok ? known : unwrap((await observer.list())[socket]);
  const opening = await lastOpening(machine, socketPath, conversation);
  const holder = await holderOf(handle, opening, conversation);
  if (holder) throw new Error(`That conversation is open in the session ${holder.name}.`);
  return opening;
}

/** For a session whose panes have come to their commands: the cause, if another pane was quicker to a conversation. */
export async function whyForestalled({ observer }: MachineHandle, ref: SessionRef): Promise<string | null> {
  const hasExited = (status: number | null) =>
    observer.sessionOf(ref)?.deadPanes.some(({ exitStatus }) => exitStatus === status);
  if (hasExited(null)) await pollUntil(() => observer.list().then(() => !hasExited(null)), STATUS_MS, 50);
  return hasExited(NOT_RESUMED.openedElsewhere) ? whyNotResumed(NOT_RESUMED.openedElsewhere) : null;
}
