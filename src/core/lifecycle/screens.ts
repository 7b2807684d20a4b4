import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { isReachable } from "../machine/link.ts";
import { type Fleet, inSessionQueue, type MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { frontPaneOf, panesOf } from "../tmux/arrangement.ts";
import type { TmuxSession } from "../tmux/session.ts";

/** Enough to know a terminal again after a reboot. A sleep saves all of it. */
const SAVED_LINES = 2000;
/** A script may pass through many folders. */
const MOVE_SETTLES_MS = 1000;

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

const signatureOf = (panes: { folder: string }[]) => panes.map(({ folder }) => folder).join("\0");

type Parts = Pick<Store, "layout" | "screens" | "isOpen"> & {
  machines: Fleet;
  states: NodeStates;
  report(task: string, error: unknown): void;
};

/** Keeps each node's screens and folders for after a reboot: after every turn and change of folder, and now and then. */
export function keepScreens(parts: Parts): () => Promise<void> {
  const { layout, machines, states, report, isOpen } = parts;
  const savedAtOutput = new Map<string, number>();
  const sessionOf = (node: StoredNode | null) =>
    node && !states.isChanging(node.id) ? states.sessionOf(node) : null;
  const save = async ({ id, session: ref }: StoredNode) => {
    const handle = machines.get(ref.machine);
    // By the time that its turn in the queue comes, the node may have been put to sleep or closed.
    return inSessionQueue(handle, ref, async () => {
      const session = sessionOf(layout.findNode(id));
      if (!session) return false;
      savedAtOutput.set(id, session.lastOutputAt);
      await saveScreens(parts, handle, id, session, SAVED_LINES);
      return true;
    }).catch((error) => report("saving a screen", error));
  };
  const savedFolders = new Map<string, string>();
  const moving = new Set<string>();
  async function followFolders(node: StoredNode): Promise<void> {
    const foldersNow = () => signatureOf(sessionOf(layout.findNode(node.id))?.panes ?? []);
    const saved =
      savedFolders.get(node.id) ?? signatureOf(node.arrangement ? panesOf(node.arrangement) : [node]);
    if (moving.has(node.id) || [saved, ""].includes(foldersNow())) return;
    moving.add(node.id);
    await delay(MOVE_SETTLES_MS, null, { ref: false });
    moving.delete(node.id);
    if (!isOpen() || [saved, ""].includes(foldersNow())) return;
    savedFolders.set(node.id, foldersNow());
    if (!(await save(node))) savedFolders.delete(node.id);
  }
  machines.onEach(({ machine, observer, tracker }) => {
    observer.listed.listen(() => {
      for (const node of isOpen() ? layout.nodesOn(machine.id) : []) void followFolders(node);
    });
    tracker.turned.listen(({ session, to }) => {
      const node = layout.nodeOf({ ...session, machine: machine.id });
      if (node && to === "idle") void save(node);
    });
  });
  return async () => {
    // Output alone makes nobody list an SSH machine.
    const unpolled = machines
      .withProjects(layout.projects())
      .filter(({ machine }) => !machine.can.bePolled && isReachable(machine));
    await Promise.all(unpolled.map(({ observer }) => observer.list()));
    for (const node of layout.nodes()) {
      const session = sessionOf(node);
      if (session && session.lastOutputAt !== savedAtOutput.get(node.id)) await save(node);
    }
  };
}
