import { withVisit } from "../../policy/recency.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";

type Parts = Pick<Store, "layout" | "marks" | "prompts"> & {
  clock: Clock;
  report(task: string, error: unknown): void;
};

/** A sleep and a wake take seconds, so an agent gets this many turns, or this long, before it makes way for others. */
const SHARE = { turns: 3, ms: 2 * 60_000 };

/** How each node is used: how often it is come back to, and how many prompts it has answered since it woke. */
export class Usage {
  readonly #parts: Parts;
  readonly #answered = new Map<string, { run: string; turns: number; since: number }>();
  #lastUsed: string | null = null;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.prompts.finished.listen((prompt) => {
      const node = parts.layout.node(prompt.nodeId);
      const began = ("attempt" in prompt && prompt.attempt?.at) || Date.now();
      const { turns = 0, since = began } = this.#of(node) ?? {};
      this.#answered.set(node.id, { run: node.session.run, turns: turns + 1, since });
    });
  }

  follow({ machine, tracker }: MachineHandle): void {
    tracker.turned.listen(({ session, from, to, wasMissed }) => {
      const node = this.#parts.layout.nodeOf({ ...session, machine: machine.id });
      if (node && (wasMissed || (from === "idle" && to === "working"))) this.visit(node.id);
    });
  }

  visit(nodeId: string): void {
    const { marks, clock, report } = this.#parts;
    const visits = withVisit(marks.of(nodeId).visits, this.#lastUsed === nodeId, clock.now());
    this.#lastUsed = nodeId;
    try {
      marks.set(nodeId, { visits });
    } catch (error) {
      report("noting a visit", error);
    }
  }

  hasAnswered(node: StoredNode): boolean {
    return this.#of(node) !== null;
  }

  hasHadItsShare(node: StoredNode): boolean {
    const answered = this.#of(node);
    return answered !== null && (answered.turns >= SHARE.turns || Date.now() - answered.since >= SHARE.ms);
  }

  #of({ id, session }: StoredNode) {
    const answered = this.#answered.get(id);
    return answered?.run === session.run ? answered : null;
  }
}
