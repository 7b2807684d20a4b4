import { FOLDER_MAY_HAVE_MOVED } from "../../protocol/agents.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { folderHolds, resolveFolder } from "../machine/folders.ts";
import { takeNextOpening } from "../machine/openings.ts";
import { keyFileOf } from "../machine/vault.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { resumptionsOf, type StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { type Arrangement, panesOf } from "../tmux/arrangement.ts";
import type { TmuxSession } from "../tmux/session.ts";
import type { Conversations } from "./conversations.ts";
import { endedOpening } from "./openings.ts";
import type { Expected } from "./readiness.ts";
import { revive } from "./revival.ts";
import { FIRST_SLOT, firstPane, type Outfit, onePane, type PanePlan, type Runs } from "./runs.ts";
import { openCommand } from "./unstarted.ts";

export type PlanParts = Pick<Store, "layout" | "screens" | "marks"> & {
  agents: AgentLibrary;
  conversations: Conversations;
  runs: Runs;
};

export type WakePlan = {
  /** With the folders and slots that it wakes in. */
  node: StoredNode;
  arrangement: Arrangement;
  panes: PanePlan[];
  outfit: Outfit;
  expected: Expected[];
  warnings: string[];
};

/** What was in the folder that has moved, or below it, is now in the new one. */
function relocated(node: StoredNode, to: string): StoredNode {
  const from = node.resumption?.folder ?? node.folder;
  const move = <Thing extends { folder: string }>(thing: Thing): Thing =>
    folderHolds(from, thing.folder) ? { ...thing, folder: to + thing.folder.slice(from.length) } : thing;
  return {
    ...move(node),
    resumption: node.resumption && move(node.resumption),
    others: node.others.map(move),
    arrangement: node.arrangement?.map((window) => ({ ...window, panes: window.panes.map(move) })) ?? null,
  };
}

/** Each agent gets its own pane. One whose pane was made after the last look at the layout gets a window. */
function arrange(
  node: StoredNode,
  exited: TmuxSession | null,
): { slots: string[]; arrangement: Arrangement } {
  const dead = exited?.deadPanes.map(({ slot }) => slot) ?? [];
  const first = dead[0] ?? panesOf(node.arrangement ?? [])[0]?.slot ?? node.resumption?.slot ?? FIRST_SLOT;
  const slots = resumptionsOf(node).map(({ slot }) => slot ?? first);
  if (exited) {
    const wanted = slots.length > 0 ? dead.filter((slot) => slots.includes(slot)) : dead.slice(0, 1);
    return { slots, arrangement: wanted.flatMap((slot) => onePane(slot, node.folder)) };
  }
  const known = node.arrangement ?? onePane(first, node.folder);
  const lacking = slots.filter((slot) => !panesOf(known).some((pane) => pane.slot === slot));
  const added = lacking
    .flatMap((slot) => onePane(slot, node.folder))
    .map((window) => ({ ...window, isActive: false }));
  return { slots, arrangement: [...known, ...added] };
}

/**
 * Throws, and starts nothing, unless the node can come back as it was. `exited` is its session, if that is still there
 * with dead panes. `folder` is where its agent's folder, or else its shell's, has moved to.
 */
export async function planWake(
  { layout, marks, screens, agents, conversations, runs }: PlanParts,
  handle: MachineHandle,
  stored: StoredNode,
  { exited, folder }: { exited: TmuxSession | null; folder?: string | undefined },
): Promise<WakePlan> {
  const { machine } = handle;
  const resolve = (path: string) => resolveFolder(machine, path);
  const resolveMoved = (path: string) =>
    resolve(path).catch((error) => {
      throw new Error(`${error.message} ${FOLDER_MAY_HAVE_MOVED}`);
    });
  const node = folder ? relocated(stored, await resolveMoved(folder)) : stored;
  const { slots, arrangement } = arrange(node, exited);
  const resumptions = resumptionsOf(node).map((resumption, index) => ({ ...resumption, slot: slots[index] }));
  const keyFile = await keyFileOf(machine);
  const equip = () => runs.outfit(machine, node.environment ? { sealed: node.environment, keyFile } : {});
  const { unstarted } = marks.of(node.id);
  if (unstarted) {
    const [{ command: words = [], ...caller }, outfit] = await Promise.all([
      openCommand(machine, unstarted.command),
      equip(),
      resolveMoved(node.folder),
    ]);
    return {
      node,
      outfit,
      ...firstPane(node.folder, runs.commandOf(words, caller)),
      expected: [],
      warnings: outfit.warnings,
    };
  }
  const replays =
    exited || panesOf(arrangement).every(({ slot }) => slots.includes(slot))
      ? null
      : await screens.readAll(node.id);

  const plan = async ({ slot, folder: shellFolder }: { slot: string; folder: string }) => {
    const resumption = resumptions[slots.indexOf(slot)];
    if (!resumption) {
      // A shell may have gone to a folder that no longer exists.
      const found = await resolve(shellFolder).catch(() => resolve(layout.project(node.projectId).folder));
      const replay = (node.arrangement ? replays?.get(slot) : replays?.values().next().value) || null;
      return { pane: { slot, folder: found, command: null, replay }, revived: null, opening: null };
    }
    const { conversation } = resumption;
    const before = resumptionsOf(stored)[slots.indexOf(slot)] ?? resumption;
    const movedTo = before.folder === resumption.folder ? null : resumption.folder;
    const [revived, opening] = await Promise.all([
      revive(machine, agents.named(resumption.agent), before, {
        nodeId: node.id,
        wasSlept: node.sleep !== null,
        movedTo,
        keyFile,
      }),
      conversation ? endedOpening(handle, node.session, conversation) : null,
      resolveMoved(resumption.folder),
      conversation && conversations.assertNotOpen(handle, { ...resumption, conversation }),
    ]);
    return {
      pane: { slot, folder: resumption.folder, command: revived.command, replay: null },
      revived,
      opening,
    };
  };
  const [outfit, planned] = await Promise.all([equip(), Promise.all(panesOf(arrangement).map(plan))]);
  const [resumption = null, ...others] = resumptions;
  return {
    node: { ...node, resumption, others },
    arrangement,
    outfit,
    panes: planned.map(({ pane, opening }) =>
      opening
        ? { ...pane, environment: `${takeNextOpening(opening, pane.slot)}\n${outfit.environment}` }
        : pane,
    ),
    expected: planned.flatMap(({ pane, revived }) => (revived ? { ...revived, slot: pane.slot } : [])),
    warnings: [
      ...planned.flatMap(({ revived }) => revived?.warnings ?? []),
      ...(resumption ? outfit.warnings : []),
    ],
  };
}
