import { z } from "zod";
import type { Admission } from "../../policy/admission.ts";
import { joined, moved } from "../../policy/queue-order.ts";
import type { Kept, StoredNode } from "../../store/layout.ts";
import { PERSON } from "../../store/marks.ts";
import { QUEUE } from "../../store/prompts.ts";
import type { Store } from "../../store/store.ts";
import { Announcer } from "../../support/announcer.ts";

type Parts = Pick<Store, "layout" | "marks" | "prompts">;

/** `isStart`: it is to be started even if it has no prompt. */
const Entry = z.object({
  nodeId: z.string(),
  projectId: z.string(),
  round: z.number(),
  isStart: z.boolean(),
});
type Entry = z.infer<typeof Entry>;

const UNJUDGED = "It is asking for room.";

/** The nodes that wait for room, or for their turn to work, in their order. One that has been let in keeps its place until it has used that. */
export class Queue {
  /** One has joined, left or moved. */
  readonly changed = new Announcer();
  /** With the id of a node that has been let in, or has its first verdict. */
  readonly answered = new Announcer<string>();
  readonly left = new Announcer<string>();
  readonly #parts: Parts;
  readonly #entries: Kept<Entry[]>;
  readonly #verdicts = new Map<string, Admission>();
  /** The machine of each that has been let in. */
  readonly #admitted = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#entries = parts.layout.kept(QUEUE, z.array(Entry), []);
  }

  /** Those that have not been let in. */
  on(machine: string): StoredNode[] {
    return this.#wanted().flatMap(({ nodeId }) => {
      const node = this.#parts.layout.node(nodeId);
      return node.session.machine === machine && !this.isAdmitted(nodeId) ? node : [];
    });
  }

  /** The same, each with its place and why it waits. */
  placesOn(machine: string) {
    return this.on(machine).map((node, index) => {
      const verdict = this.#verdicts.get(node.id);
      return {
        node,
        place: index + 1,
        reason: verdict?.reason ?? UNJUDGED,
        isStuck: verdict?.action === "stuck",
      };
    });
  }

  has(nodeId: string): boolean {
    const entry = this.#entryOf(nodeId);
    return entry !== undefined && (this.isAdmitted(nodeId) || this.#isWanted(entry));
  }

  verdictOn(nodeId: string): Admission | null {
    return this.#verdicts.get(nodeId) ?? null;
  }

  isAdmitted(nodeId: string): boolean {
    return this.#admitted.has(nodeId);
  }

  admittedOn(machine: string): string[] {
    return [...this.#admitted].flatMap(([nodeId, where]) => (where === machine ? nodeId : []));
  }

  /** What a person sends from a window goes before all that scripts have sent. */
  join({ id: nodeId, projectId, session }: StoredNode, { isStart = false } = {}): void {
    if (this.has(nodeId)) return;
    const ahead = this.#personsAhead(nodeId, session.machine);
    this.#verdicts.delete(nodeId);
    this.#save(joined(this.#wanted(), { nodeId, projectId, isStart }));
    const index = this.on(session.machine).findIndex(({ id }) => id === nodeId);
    if (index >= 0 && (this.isPersons(nodeId) || index < ahead)) this.move(nodeId, ahead + 1);
  }

  /** Behind those that a person has asked for before it. */
  promote(nodeId: string, machine: string): void {
    if (this.on(machine).some(({ id }) => id === nodeId))
      this.move(nodeId, this.#personsAhead(nodeId, machine) + 1);
  }

  isPersons(nodeId: string): boolean {
    return this.#parts.marks.of(nodeId).senders.includes(PERSON);
  }

  /** Returns the place that it then has. */
  move(nodeId: string, place: number): number {
    const waiting = this.#waitingWith(nodeId);
    const reached = Math.min(place, waiting.length);
    const entries = this.#wanted();
    const [entry, displaced] = [nodeId, waiting[reached - 1]?.id].map((id) =>
      entries.find((each) => each.nodeId === id),
    );
    if (entry && displaced) this.#save(moved(entries, entry, entries.indexOf(displaced)));
    return reached;
  }

  assertWaiting(nodeId: string): void {
    this.#waitingWith(nodeId);
  }

  judged(nodeId: string, verdict: Admission): void {
    const isFirst = !this.#verdicts.has(nodeId);
    this.#verdicts.set(nodeId, verdict);
    if (isFirst) this.answered.announce(nodeId);
  }

  admit(nodeId: string, machine: string): void {
    this.#admitted.set(nodeId, machine);
    this.answered.announce(nodeId);
  }

  leave(nodeId: string): void {
    if (!this.#admitted.delete(nodeId) && !this.#entryOf(nodeId)) return;
    this.#verdicts.delete(nodeId);
    this.left.announce(nodeId);
    this.#save(this.#entries.get().filter((entry) => entry.nodeId !== nodeId));
  }

  #waitingWith(nodeId: string): StoredNode[] {
    const { session } = this.#parts.layout.node(nodeId);
    const waiting = this.on(session.machine);
    if (!waiting.some(({ id }) => id === nodeId))
      throw new Error(`${this.#parts.layout.mention(session)} is not in the queue.`);
    return waiting;
  }

  /** How many at the head of the queue a person has asked for, up to that node. */
  #personsAhead(nodeId: string, machine: string): number {
    const waiting = this.on(machine);
    const index = waiting.findIndex(({ id }) => id === nodeId || !this.isPersons(id));
    return index < 0 ? waiting.length : index;
  }

  #entryOf(nodeId: string): Entry | undefined {
    return this.#entries.get().find((entry) => entry.nodeId === nodeId);
  }

  /** An entry outlasts its reason when its node is started, or its prompt is cancelled, in some other way. */
  #isWanted({ nodeId, isStart }: Entry): boolean {
    const { layout, marks, prompts } = this.#parts;
    const hasReason =
      prompts.of(nodeId)[0]?.state === "queued" || (isStart && marks.of(nodeId).unstarted !== null);
    return hasReason && layout.findNode(nodeId) !== null;
  }

  #wanted(): Entry[] {
    return this.#entries.get().filter((entry) => this.#isWanted(entry));
  }

  #save(entries: Entry[]): void {
    const kept = new Set(entries.map(({ nodeId }) => nodeId));
    for (const nodeId of this.#verdicts.keys()) if (!kept.has(nodeId)) this.#verdicts.delete(nodeId);
    try {
      this.#entries.set(entries);
    } finally {
      this.changed.announce();
    }
  }
}
