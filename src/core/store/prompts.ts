import { groupBy } from "../../protocol/collections.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Outcome } from "../../protocol/prompts.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { Layout } from "./layout.ts";
import type { Speaker } from "./resumption.ts";
import type { Database } from "./sqlite.ts";

/** One try at giving a prompt to one agent process. `after` is the time of the last entry that its transcript had before. */
export type Attempt = { id: string; speaker: Speaker; after: number; at: number; isFirst: boolean };

export type StoredPrompt = { id: string; nodeId: string; text: string } & (
  | { state: "queued" }
  | { state: "entering" | "taken"; attempt: Attempt }
  | { state: "failed"; cause: string; attempt?: Attempt | undefined }
);

export type DonePrompt = { outcome: Outcome; reply: string | null; reason: string | null };

/** After its turn, for a sender that lost its connection. One whose laptop was shut may send it again days later. */
const REMEMBERED_MS = { reply: 10 * 60_000, id: 4 * 24 * 3600_000 };

/** Among the meta data: the order of the nodes that wait for room. */
export const QUEUE = "queue";

/** A copy may be from before a prompt was sent or a queued start was made, so none in it goes out unasked. */
export const DOUBT_PROMPTS = `UPDATE prompts SET state = 'failed', details = json_set(details, '$.cause',
  'The profile was restored from a backup, so this may have been sent already. Look before you retry it.')
  WHERE state IN ('queued', 'entering');
  DELETE FROM meta WHERE key = '${QUEUE}'`;

export const excerptOf = ({ text }: StoredPrompt): string => text.slice(0, 200);

type Row = { id: string; nodeId: string; text: string; state: string; details: string };

/** Every prompt, from when it is accepted until its turn has ended. They go with their node. */
export class Prompts {
  /** With the node's id. */
  readonly changed = new Announcer<string>();
  /** Its turn has ended. */
  readonly finished = new Announcer<StoredPrompt>();
  readonly #database: Database;
  readonly #clock: Clock;
  #cached: Map<string, StoredPrompt[]> | null = null;

  constructor(database: Database, layout: Layout, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
    for (const change of [layout.discarded, layout.merged])
      change.listen(() => {
        this.#cached = null;
      });
  }

  all(): StoredPrompt[] {
    return [...this.#byNode().values()].flat();
  }

  /** In their order. */
  of(nodeId: string | null): StoredPrompt[] {
    return this.#byNode().get(nodeId ?? "") ?? [];
  }

  /** Those that its agent has not taken. */
  waitingAt(nodeId: string | null): StoredPrompt[] {
    return this.of(nodeId).filter(({ state }) => state !== "taken");
  }

  find(id: string): StoredPrompt | undefined {
    return this.all().find((prompt) => prompt.id === id);
  }

  findDone(id: string): DonePrompt | null {
    const details = this.#database
      .prepare<[string], string>("SELECT details FROM prompts WHERE id = ? AND state = 'done'")
      .pluck()
      .get(id);
    return details ? JSON.parse(details) : null;
  }

  assertRoomFor(text: string): void {
    const all = this.all();
    if (all.length >= LIMITS.waitingPrompts)
      throw new Error(`${LIMITS.waitingPrompts} prompts are waiting already, which is the most.`);
    if (all.reduce((sum, prompt) => sum + prompt.text.length, text.length) > LIMITS.waitingPromptsLength)
      throw new Error(
        `The prompts that wait may hold at most ${LIMITS.waitingPromptsLength} characters together.`,
      );
  }

  /** A new one goes last, and any other keeps its place. */
  save(prompt: StoredPrompt): void {
    const { id, nodeId, text, state, ...details } = prompt;
    const before = this.of(nodeId);
    this.#database
      .prepare(
        `INSERT INTO prompts VALUES (@id, @nodeId, @text, @state, @details)
         ON CONFLICT DO UPDATE SET text = @text, state = @state, details = @details`,
      )
      .run({ id, nodeId, text, state, details: JSON.stringify(details) });
    const isNew = !before.some((each) => each.id === id);
    this.#keep(nodeId, isNew ? [...before, prompt] : before.map((each) => (each.id === id ? prompt : each)));
  }

  /** Before the others of its node that are queued or have failed. */
  putFirst(prompt: StoredPrompt): void {
    const all = this.of(prompt.nodeId);
    const begun = all.filter(({ state }) => state === "entering" || state === "taken");
    const order = [...new Set([...begun, prompt, ...all])];
    const last = this.#database.prepare(
      "UPDATE prompts SET rowid = (SELECT max(rowid) + 1 FROM prompts) WHERE id = ?",
    );
    this.#database.transaction(() => {
      for (const { id } of order) last.run(id);
    })();
    this.#keep(prompt.nodeId, order);
  }

  finish(prompt: StoredPrompt, done: DonePrompt): void {
    const { id, nodeId } = prompt;
    const at = this.#clock.now();
    this.#database
      .prepare("UPDATE prompts SET state = 'done', text = '', details = ? WHERE id = ?")
      .run(JSON.stringify({ ...done, at }), id);
    this.#keep(
      nodeId,
      this.of(nodeId).filter((each) => each.id !== id),
    );
    this.finished.announce(prompt);
  }

  remove({ id, nodeId }: StoredPrompt): void {
    this.#database.prepare("DELETE FROM prompts WHERE id = ?").run(id);
    this.#keep(
      nodeId,
      this.of(nodeId).filter((each) => each.id !== id),
    );
  }

  forgetOld(): void {
    const [old, now] = ["state = 'done' AND details ->> 'at' < ?", this.#clock.now()];
    this.#database.prepare(`DELETE FROM prompts WHERE ${old}`).run(now - REMEMBERED_MS.id);
    this.#database
      .prepare(
        `UPDATE prompts SET details = json_set(details, '$.reply', NULL) WHERE ${old} AND details ->> 'reply' NOT NULL`,
      )
      .run(now - REMEMBERED_MS.reply);
  }

  #keep(nodeId: string, prompts: StoredPrompt[]): void {
    this.#byNode().set(nodeId, prompts);
    this.changed.announce(nodeId);
  }

  #byNode(): Map<string, StoredPrompt[]> {
    this.#cached ??= groupBy(
      this.#database
        .prepare<[], Row>(
          "SELECT id, node_id AS nodeId, text, state, details FROM prompts WHERE state != 'done' ORDER BY rowid",
        )
        .all()
        .map(({ details, ...row }): StoredPrompt => ({ ...JSON.parse(details), ...row })),
      ({ nodeId }) => nodeId,
    );
    return this.#cached;
  }
}
