import type { MachineHandle } from "../sessions/handle.ts";
import type { NodeStates } from "../sessions/node-states.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Cause } from "../store/ledger.ts";
import type { NodeMarks } from "../store/marks.ts";
import type { StoredPrompt } from "../store/prompts.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
import { capture } from "./screens.ts";

type Parts = Pick<Store, "layout" | "screens" | "log" | "prompts" | "marks"> & {
  states: NodeStates;
  clock: Clock;
};

const UNDO_MS = 60_000;

/** Nodes that were ended without a question. They are held in memory alone, so the profile has nothing of them. */
export class Undo {
  readonly #parts: Parts;
  readonly #held = new Map<
    string,
    { node: StoredNode; screens: Map<string, string>; prompts: StoredPrompt[]; marks: NodeMarks }
  >();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Before a node is ended. */
  async hold(handle: MachineHandle, node: StoredNode): Promise<void> {
    const { screens, states, prompts, marks } = this.#parts;
    const session = states.sessionOf(node);
    const captured = session && (await capture(handle, session, "all"));
    const held = {
      node: captured?.applyTo(node) ?? node,
      screens: captured?.screens ?? (await screens.readAll(node.id)),
      prompts: prompts.waitingAt(node.id),
      marks: marks.of(node.id),
    };
    this.#held.set(node.id, held);
    setTimeout(() => this.#held.get(node.id) === held && this.#held.delete(node.id), UNDO_MS).unref();
  }

  holds(nodeId: string): boolean {
    return this.#held.has(nodeId);
  }

  /** It comes back asleep. */
  async restore(nodeId: string, cause: Cause): Promise<void> {
    const { layout, screens, prompts, marks, log, clock } = this.#parts;
    const held = this.#held.get(nodeId);
    if (!held)
      throw new Error("It is too late for that. If it had a conversation, that is among the recently ended.");
    if (layout.findNode(nodeId)) return;
    const { node } = held;
    layout.project(node.projectId);
    const sleep = node.sleep ?? {
      ...cause,
      reason: "It was ended, and brought back.",
      at: clock.now(),
      bytes: null,
    };
    await screens.save(nodeId, held.screens, () => layout.saveNodes({ ...node, sleep }));
    if (!this.#held.delete(nodeId)) return;
    marks.set(nodeId, { ...held.marks, turn: null });
    for (const prompt of held.prompts)
      prompts.save({ ...prompt, state: "failed", cause: "Its node was ended, and brought back." });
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
