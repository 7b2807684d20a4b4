import { groupBy } from "../../../protocol/collections.ts";
import { adopt } from "../../lifecycle/adopt.ts";
import { notSlept } from "../../lifecycle/sleep.ts";
import { whyLossy } from "../../policy/spare.ts";
import { describeSessions } from "../../policy/sweep.ts";
import { findByName } from "../../sessions/find.ts";
import { worktreeOf } from "../../sessions/statuses.ts";
import { findSession } from "../../tmux/session.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"session"> = {
  async "session.find"(core, wanted) {
    const found = await findByName(core, core.machines.get(wanted.machine), wanted);
    const node = core.layout.findNode(found.nodeId);
    return { ...found, title: node?.title ?? null, worktree: node && worktreeOf(core.layout, node) };
  },

  "session.markRead": ({ attention }, { session, at }) => attention.markRead(session, at),

  async "session.preview"({ machines, reader, clock }, { sessions }) {
    const byMachine = [...groupBy(sessions, ({ machine }) => machine)].map(async ([machine, refs]) => {
      const handle = machines.get(machine);
      const first = await reader.read(handle, "full");
      const runs = refs.flatMap((ref) => findSession(first.listings, ref)?.run ?? []);
      const view = await reader.verify(handle, first, () => runs, "transcripts");
      return describeSessions(view, clock.now()).filter(({ ref }) => runs.includes(ref.run));
    });
    return { sessions: (await Promise.all(byMachine)).flat() };
  },

  async "session.end"({ machines, layout, undo, endings }, { session, undoable, ...choice }, { cause }) {
    const [handle, node] = [machines.get(session.machine), layout.nodeOf(session)];
    if (undoable && node) await undo.hold(handle, node);
    return endings.kill(handle, session, cause, choice);
  },

  "session.sleep"({ machines, layout, sleeps }, { session, force }, { cause }) {
    const request = force
      ? { cause: { ...cause, reason: "It was forced." }, objection: null }
      : { cause, objection: whyLossy };
    const handle = machines.get(session.machine);
    return sleeps
      .sleep(handle, session, { ...request, unlessAttached: false })
      .catch(notSlept(layout.mention(session)));
  },

  async "session.adopt"(core, { session, projectId }) {
    const node = await adopt(core, core.machines.get(session.machine), session, projectId);
    return { nodeId: node.id, projectId: node.projectId };
  },

  async "session.focus"({ machines, layout, owners }, { session }) {
    const remedy = 'Open its project in a window, or use "moorage attach".';
    const { claimant, status } = await owners.requireWriter(machines.get(session.machine), session, remedy);
    const called = layout.mention(session);
    if (claimant.kind === "daemon")
      throw new Error(`${called} is owned by a daemon (pid ${claimant.pid}), which cannot focus. ${remedy}`);
    if (claimant.heardAt !== null || !status.nodeId)
      throw new Error(`The window that owns ${called} has just dropped. Try again once it is back.`);
    if (!claimant.focus)
      throw new Error(`${called} is in a relay tab on another computer. Use "moorage focus --relay" there.`);
    claimant.focus(status.nodeId);
  },
};
