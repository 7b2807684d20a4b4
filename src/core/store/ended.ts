import { LIMITS } from "../../protocol/limits.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { type Resumption, withoutSecrets } from "./resumption.ts";
import type { Database } from "./sqlite.ts";

export type Ended = {
  machine: string;
  title: string;
  project: string;
  endedAt: number;
  /** The node that it was in, as long as that is there. */
  nodeId?: string;
  resumption: Resumption & { conversation: string };
};

/** Enough for the deletion of any project. */
const KEPT = LIMITS.nodes;

/** Conversations whose agent or node has ended, so that a slip can be undone. */
export class EndedStore {
  readonly changed = new Announcer();
  readonly #database: Database;
  readonly #clock: Clock;
  #cached: Ended[] | null = null;

  constructor(database: Database, clock: Clock) {
    this.#clock = clock;
    this.changed.listen(() => {
      this.#cached = null;
    });
    this.#database = database;
  }

  /** Newest first. */
  all(): Ended[] {
    this.#cached ??= this.#database
      .prepare<[], string>("SELECT entry FROM ended_conversations ORDER BY rowid DESC")
      .pluck()
      .all()
      .map((entry) => JSON.parse(entry));
    return this.#cached;
  }

  add(entry: Omit<Ended, "endedAt">): void {
    this.#database
      .prepare("INSERT OR REPLACE INTO ended_conversations VALUES (?, ?)")
      .run(entry.resumption.conversation, JSON.stringify({ ...entry, endedAt: this.#clock.now() }));
    this.#database.exec(
      `DELETE FROM ended_conversations WHERE rowid NOT IN (SELECT rowid FROM ended_conversations ORDER BY rowid DESC LIMIT ${KEPT})`,
    );
    this.changed.announce();
  }

  /** In its place in the order. */
  replace(resumption: Resumption): void {
    this.#database
      .prepare(
        "UPDATE ended_conversations SET entry = json_set(json_remove(entry, '$.nodeId'), '$.resumption', json(?)) WHERE id = ?",
      )
      .run(JSON.stringify(resumption), resumption.conversation);
    this.changed.announce();
  }

  forgetSecretsOf(nodeId: string): void {
    for (const entry of this.all())
      if (entry.nodeId === nodeId) this.replace(withoutSecrets(entry.resumption));
  }
}
