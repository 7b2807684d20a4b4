import type { Turn } from "../../protocol/agents.ts";

/** A turn that `wasMissed` began and ended between two looks, and is told late. */
export type Move = { from: Turn; to: Turn; wasMissed: boolean };

/** An agent tells that it has taken a prompt a moment before it says that it works. */
const TAKING_MS = 1000;

type Look = {
  turn: Turn;
  /** The last turn that was not unknown. A status file is empty while it is rewritten, which must hide no move. */
  known: Turn;
  marker: string | undefined;
  /** The last marker that has been accounted for by a move. */
  told: string | undefined;
};

/** Makes moves from turn to turn out of the looks at one agent. The first look is none. */
export class Course {
  #last: Look | null = null;

  /** `isNews` says that its conversation may have gone on, even if that is no move yet. */
  advance(
    turn: Turn,
    shownMarker: string | undefined,
    promptedAt: number | null,
  ): { move: Move | null; isNews: boolean } {
    const last = this.#last;
    const [before, known] = [last?.turn ?? "unknown", last?.known ?? "unknown"];
    const marker = shownMarker ?? last?.marker;
    const staysIdle = known === "idle" && turn === "idle";
    const isAboutToWork = staysIdle && Math.abs(Date.now() - (promptedAt ?? 0)) < TAKING_MS;
    const told = isAboutToWork || turn === "unknown" ? last?.told : marker;
    this.#last = { turn, known: turn === "unknown" ? known : turn, marker, told };

    const wasMissed = staysIdle && told !== last?.told;
    const from = wasMissed ? "working" : known === turn ? before : known;
    return {
      move: last && (wasMissed || before !== turn) ? { from, to: turn, wasMissed } : null,
      isNews: before !== turn || (staysIdle && marker !== last?.marker),
    };
  }
}
