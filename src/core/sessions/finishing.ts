import { z } from "zod";
import type { Turn } from "../../protocol/agents.ts";
import { plural } from "../../protocol/format.ts";
import type { RunId } from "../../protocol/names.ts";
import type { Notice } from "../../protocol/notices.ts";
import type { Closing } from "../../protocol/status.ts";
import type { Kept, Layout } from "../store/layout.ts";

const NOTICE = "left-awake";

/** Sessions to close once their turn and their jobs end, and those of them that then had to be left awake. */
export class Finishing {
  /** Who asked, by run. */
  readonly #marks: Kept<Record<string, string>>;
  /** A sentence for each, until the user has dismissed them. */
  readonly #leftAwake: Kept<{ run: string; text: string }[]>;
  readonly #turns = new Map<RunId, Turn | null>();
  readonly #layout: Layout;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#marks = layout.kept("finishing", z.record(z.string(), z.string()), {});
    this.#leftAwake = layout.kept(NOTICE, z.array(z.object({ run: z.string(), text: z.string() })), []);
  }

  /** Whether it differs from the turn that was seen last. */
  seeTurn(run: RunId, turn: Turn | null): boolean {
    const before = this.#turns.get(run);
    this.#turns.set(run, turn);
    return turn !== before;
  }

  has(run: RunId): boolean {
    return Object.hasOwn(this.#marks.get(), run);
  }

  runs(): RunId[] {
    return Object.keys(this.#marks.get()) as RunId[];
  }

  askedBy(run: RunId): string {
    return this.#marks.get()[run] ?? "you";
  }

  mark(runs: RunId[], by: string): void {
    this.#marks.set({ ...Object.fromEntries(runs.map((run) => [run, by])), ...this.#marks.get() });
  }

  unmark(runs: RunId[]): void {
    for (const run of runs) this.#turns.delete(run);
    this.#marks.set(
      Object.fromEntries(Object.entries(this.#marks.get()).filter(([run]) => !runs.includes(run as RunId))),
    );
  }

  noteLeftAwake({ ref, title, reason }: Closing): void {
    const others = this.#stillAwake().filter(({ run }) => run !== ref.run);
    const node = this.#layout.nodeOf(ref);
    const name = node ? this.#layout.nameOf(node) : (title ?? ref.name);
    this.#leftAwake.set([...others, { run: ref.run, text: `“${name}”: ${reason}` }]);
  }

  notice(): Notice | null {
    const left = this.#stillAwake();
    if (left.length === 0) return null;
    const text = left.map((each) => each.text).join(" ");
    return { id: NOTICE, title: `Sleep all left ${plural(left.length, "session")} awake`, text };
  }

  dismiss(): void {
    this.#leftAwake.set([]);
  }

  #stillAwake() {
    const left = this.#leftAwake.get();
    const awake = new Set<string>(
      left.length > 0 ? this.#layout.nodes().flatMap(({ session, sleep }) => (sleep ? [] : session.run)) : [],
    );
    return left.filter(({ run }) => awake.has(run));
  }
}
