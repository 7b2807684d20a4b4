import type { Place } from "../resumption.ts";
import type { Passages } from "./passages.ts";
import type { Sql } from "./statements.ts";

/** A folder in which an agent keeps conversations. One that is our copy of another names its `original`. */
export type AgentStore = { agent: string; folder: string; place: Place; original: string | null };
export type KnownStore = Omit<AgentStore, "place"> & { id: number };

/** A file below a store, or a conversation in a database there, which then stands for its directory. */
export type Address = { store: KnownStore; directory: string; name: string };

/** `stamp` changes whenever its transcript does. */
export type Sighting = { stamp: string; modifiedAt: number };

/** With no sighting, it has gone. */
export type Difference = Address & { sighting: Sighting | null };

export type Unread = Omit<Address, "store"> &
  Sighting & { id: number; store: number; bookmark: string | null };

/** `conversation` is null until it is known, and for a subagent's. */
export type Heading = {
  conversation: string | null;
  folder: string | null;
  title: string | null;
  isListed: boolean;
};

/** Which stores and transcripts there are, and how far each was read. What writes needs a transaction around it. */
export class Catalogue {
  readonly #sql: Sql;
  readonly #passages: Passages;

  constructor(sql: Sql, passages: Passages) {
    this.#sql = sql;
    this.#passages = passages;
  }

  stores(): KnownStore[] {
    return this.#sql<KnownStore>("SELECT id, agent, folder, original FROM stores").all();
  }

  addStore({ agent, folder, place, original }: AgentStore): void {
    const sql = this.#sql(
      "INSERT OR IGNORE INTO stores (agent, folder, place, original) VALUES (?, ?, ?, ?)",
    );
    sql.run(agent, folder, JSON.stringify(place), original);
  }

  removeStore(store: KnownStore): void {
    const ids = this.#sql<number>("SELECT id FROM transcripts WHERE store = ?").pluck().all(store.id);
    for (const id of ids) this.#remove(id);
    this.#sql("DELETE FROM stores WHERE id = ?").run(store.id);
  }

  /** By name. */
  stampsIn({ id }: KnownStore, directory: string): Map<string, string> {
    const sql = this.#sql<[string, string]>(
      "SELECT name, stamp FROM transcripts WHERE store = ? AND directory = ?",
    );
    return new Map(sql.raw().all(id, directory));
  }

  stampOf({ store, directory, name }: Address): string | undefined {
    return this.#sql<string>("SELECT stamp FROM transcripts WHERE store = ? AND directory = ? AND name = ?")
      .pluck()
      .get(store.id, directory, name);
  }

  /** Those that hold a transcript, and whose paths begin so. */
  directoriesFrom({ id }: KnownStore, start: string): string[] {
    return this.#sql<string>(
      "SELECT DISTINCT directory FROM transcripts WHERE store = ? AND directory >= ? AND directory < ?",
    )
      .pluck()
      .all(id, start, `${start}\u{10ffff}`);
  }

  note({ store, directory, name, sighting }: Difference): void {
    if (sighting) {
      this.#sql(
        `INSERT INTO transcripts (store, directory, name, stamp, modified_at, is_unread, agent)
         SELECT id, ?, ?, ?, ?, 1, agent FROM stores WHERE id = ?
         ON CONFLICT DO UPDATE SET stamp = excluded.stamp, modified_at = excluded.modified_at, is_unread = 1
         WHERE stamp != excluded.stamp`,
      ).run(directory, name, sighting.stamp, Math.round(sighting.modifiedAt), store.id);
      return;
    }
    const id = this.#sql<number>("SELECT id FROM transcripts WHERE store = ? AND directory = ? AND name = ?")
      .pluck()
      .get(store.id, directory, name);
    if (id) this.#remove(id);
  }

  /** Of those that are unread, or of those that are not. */
  newest(which: "unread" | "read", limit: number): Unread[] {
    return this.#sql<Unread>(
      `SELECT id, store, directory, name, stamp, modified_at AS modifiedAt, bookmark FROM transcripts
       WHERE is_unread = ? ORDER BY modified_at DESC LIMIT ?`,
    ).all(Number(which === "unread"), limit);
  }

  /** False if another process has read on from that bookmark meanwhile. */
  moveBookmark(id: number, from: string | null, to: string, { isListed, ...heading }: Heading): boolean {
    const sql = this.#sql(
      `UPDATE transcripts SET bookmark = :to, conversation = :conversation, folder = :folder, title = :title,
       is_listed = :isListed WHERE id = :id AND bookmark IS :from`,
    );
    return sql.run({ id, from, to, ...heading, isListed: Number(isListed) }).changes > 0;
  }

  markRead({ id, stamp }: Unread, problem: string | null): void {
    this.#sql("UPDATE transcripts SET is_unread = 0, problem = ? WHERE id = ? AND stamp = ?").run(
      problem,
      id,
      stamp,
    );
  }

  /** Why transcripts could not be read: how many, and the first few reasons. */
  problems(): { count: number; reasons: string[] } {
    const select = <Value>(what: string) =>
      this.#sql<Value>(`SELECT ${what} FROM transcripts WHERE problem NOT NULL LIMIT 3`).pluck();
    return { count: select<number>("count(*)").get() ?? 0, reasons: select<string>("problem").all() };
  }

  retryProblems(): void {
    this.#sql("UPDATE transcripts SET is_unread = 1 WHERE problem NOT NULL").run();
  }

  progress(): { read: number; total: number } {
    const count = this.#sql<number>("SELECT count(*) FROM transcripts WHERE is_unread = ?").pluck();
    const read = count.get(0) ?? 0;
    return { read, total: read + (count.get(1) ?? 0) };
  }

  #remove(id: number): void {
    this.#passages.hideAllOf(id);
    this.#sql("DELETE FROM transcripts WHERE id = ?").run(id);
  }
}
