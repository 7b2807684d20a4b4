import { isDeepStrictEqual } from "node:util";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { frontPaneOf, panesOf } from "../tmux/arrangement.ts";
import type { TmuxSession } from "../tmux/session.ts";

/** Enough to know a terminal again after a reboot. A sleep saves all of it. */
const SAVED_LINES = 2000;

/** What a node's panes show, by slot and the one in front first, and the node with their layout and folders. */
export async function capture({ tmux }: MachineHandle, session: TmuxSession, lines: number | "all") {
  const { arrangement, paneIds } = await tmux.arrangement(session);
  const front = frontPaneOf(arrangement);
  const screens = new Map<string, string>();
  for (const { slot } of new Set([...(front ? [front] : []), ...panesOf(arrangement)]))
    screens.set(slot, await tmux.history(session, { lines, colours: true, paneId: paneIds.get(slot) }));
  const applyTo = (node: StoredNode): StoredNode => ({
    ...node,
    folder: front?.folder || node.folder,
    arrangement: screens.size > 1 ? arrangement : null,
  });
  return { screens, applyTo };
}

export async function saveScreens(
  { layout, screens }: Pick<Store, "layout" | "screens">,
  handle: MachineHandle,
  nodeId: string,
  session: TmuxSession,
  lines: number | "all",
): Promise<void> {
  const captured = await capture(handle, session, lines);
  await screens.save(nodeId, captured.screens);
  const node = captured.applyTo(layout.node(nodeId));
  if (!isDeepStrictEqual(node, layout.node(nodeId))) layout.saveNodes(node);
}

type Parts = Pick<Store, "layout" | "screens"> & {
  machines: Fleet;
  states: NodeStates;
  report(task: string, error: unknown): void;
};

/** Keeps each node's screen for after a reboot: at the end of every turn, and now and then for the rest. */
export function keepScreens(parts: Parts): () => Promise<void> {
  const { layout, machines, states, report } = parts;
  const savedAtOutput = new Map<string, number>();
  const sessionOf = (node: StoredNode | null) =>
    node && !states.isChanging(node.id) ? states.sessionOf(node) : null;
  const save = async ({ id, session: ref }: StoredNode) => {
    const handle = machines.get(ref.machine);
    // By the time that its turn in the queue comes, the node may have been put to sleep or closed.
    await inSessionQueue(handle, ref, async () => {
      const session = sessionOf(layout.findNode(id));
      if (!session) return;
      savedAtOutput.set(id, session.lastOutputAt);
      await saveScreens(parts, handle, id, session, SAVED_LINES);
    }).catch((error) => report("saving a screen", error));
  };
  machines.onEach(({ machine, tracker }) => {
    tracker.turned.listen(({ session, to }) => {
      const node = layout.nodeOf({ ...session, machine: machine.id });
      if (node && to === "idle") void save(node);
    });
  });
  return async () => {
    for (const node of layout.nodes()) {
      const session = sessionOf(node);
      if (session && session.lastOutputAt !== savedAtOutput.get(node.id)) await save(node);
    }
  };
}
