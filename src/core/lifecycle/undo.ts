import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Cause } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";

type Parts = Pick<Store, "layout" | "screens" | "log"> & { states: NodeStates; clock: Clock };

const UNDO_MS = 60_000;

/** Nodes that were ended without a question. They are held in memory alone, so the profile has nothing of them. */
export class Undo {
  readonly #parts: Parts;
  readonly #held = new Map<string, { node: StoredNode; screen: string | null }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Before a node is ended. */
  async hold({ tmux }: MachineHandle, node: StoredNode): Promise<void> {
    const { screens, states } = this.#parts;
    const session = states.sessionOf(node);
    const [screen, folder] = await Promise.all([
      session ? tmux.history(session, { lines: "all", colours: true }) : screens.read(node.id),
      session && tmux.currentFolder(session),
    ]);
    const held = { node: { ...node, folder: folder || node.folder }, screen };
    this.#held.set(node.id, held);
    setTimeout(() => this.#held.get(node.id) === held && this.#held.delete(node.id), UNDO_MS).unref();
  }

  /** It comes back asleep. */
  async restore(nodeId: string, cause: Cause): Promise<void> {
    const { layout, screens, log, clock } = this.#parts;
    const held = this.#held.get(nodeId);
    if (!held)
      throw new Error("It is too late for that. If it had a conversation, that is among the recently ended.");
    if (layout.nodes().some(({ id }) => id === nodeId)) return;
    const { node, screen } = held;
    layout.project(node.projectId);
    const sleep = node.sleep ?? {
      ...cause,
      reason: "It was ended, and brought back.",
      at: clock.now(),
      bytes: null,
    };
    await screens.save(nodeId, screen ?? "", () => layout.saveNodes({ ...node, sleep }));
    if (!this.#held.delete(nodeId)) return;
    log.add({
      ...node.session,
      ...cause,
      action: "restore",
      title: node.title,
      reason: "Its ending was undone.",
      bytes: null,
    });
  }
}
