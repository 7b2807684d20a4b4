import type { Sql } from "./statements.ts";
import { flatten, hasLastingTerms, termsOf } from "./terms.ts";

export type Role = "prompt" | "reply";

/** `position` counts a transcript's messages. A message replaces an earlier one with its `key`. */
export type Message = { kind: Role; text: string; at: number; position: number; key?: string | undefined };

/** It takes back the message with that key, and all after it. */
export type Rewind = { kind: "rewind"; key: string };

/** A longer message is cut into passages, which overlap by the longest search. */
const PASSAGE_LENGTH = 128 * 1024;
const OVERLAP = 200;

/** Ids follow time, so the full-text index yields the newest matches first without looking at the rest. */
const IDS_A_SECOND = 1024;
const LATEST_SECOND = 2 ** 40;

function cut(text: string): string[] {
  const passages = [];
  for (let from = 0; from === 0 || from < text.length; from += PASSAGE_LENGTH)
    passages.push(flatten(text.slice(from, from + PASSAGE_LENGTH + OVERLAP)));
  return passages;
}

/**
 * The texts of the index, and their terms. Erasing terms is slow, so a passage that goes is first only taken from its
 * transcript, which hides it. Every method needs a transaction around it.
 */
export class Passages {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  add(changes: { transcript: number; change: Message | Rewind }[]): void {
    const added = changes.flatMap(({ transcript, change }) =>
      change.kind === "rewind" ? this.#rewind(transcript, change) : this.#store(transcript, change),
    );
    // FTS5 begins a new segment whenever an id is below the one before.
    for (const { id, terms } of added.sort((a, b) => a.id - b.id))
      this.#sql("INSERT INTO terms (rowid, spaced) VALUES (?, ?)").run(id, terms);
  }

  hideAllOf(transcript: number): void {
    this.#sql("UPDATE passages SET transcript = NULL WHERE transcript = ?").run(transcript);
  }

  hasHidden(): boolean {
    return Boolean(this.#sql("SELECT 1 FROM passages WHERE transcript IS NULL").get());
  }

  /** Whether so much is hidden that building the index again takes less time than erasing it. */
  isMostlyHidden(): boolean {
    const count = (where: string) =>
      this.#sql<number>(`SELECT count(*) FROM passages WHERE ${where}`).pluck().get() ?? 0;
    const hidden = count("transcript IS NULL");
    return hidden > 5000 && hidden * 10 > count("transcript NOT NULL");
  }

  /** Hidden passages of about that length in all. */
  erase(length: number): void {
    const next = this.#sql<{ id: number; text: string; terms: string | null }>(
      "SELECT id, text, kept_terms AS terms FROM passages WHERE transcript IS NULL",
    );
    const chosen = [];
    let left = length;
    for (const passage of next.iterate()) {
      chosen.push(passage);
      left -= passage.text.length + 100;
      if (left <= 0) break;
    }
    for (const { id, text, terms } of chosen.sort((a, b) => a.id - b.id))
      this.#sql("INSERT INTO terms (terms, rowid, spaced) VALUES ('delete', ?, ?)").run(
        id,
        terms ?? termsOf(text),
      );
    for (const { id } of chosen) this.#sql("DELETE FROM passages WHERE id = ?").run(id);
  }

  #rewind(transcript: number, { key }: Rewind): [] {
    this.#sql(
      `UPDATE passages SET transcript = NULL WHERE transcript = :transcript
       AND position >= (SELECT position FROM passages WHERE transcript = :transcript AND key = :key)`,
    ).run({ transcript, key });
    return [];
  }

  #store(transcript: number, { kind, text: whole, at, position, key }: Message) {
    const texts = cut(whole);
    const earlier =
      key === undefined
        ? []
        : this.#sql<{ text: string; position: number }>(
            "SELECT text, position FROM passages WHERE transcript = ? AND key = ? ORDER BY id",
          ).all(transcript, key);
    if (earlier.length === texts.length && earlier.every(({ text }, index) => text === texts[index]))
      return [];
    if (earlier.length > 0)
      this.#sql("UPDATE passages SET transcript = NULL WHERE transcript = ? AND key = ?").run(
        transcript,
        key,
      );
    return texts.map((text) => {
      const [id, terms] = [this.#idAt(at), termsOf(text)];
      this.#sql("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)").run(
        ...[id, transcript, earlier[0]?.position ?? position, key, kind, Math.round(at)],
        ...[text, hasLastingTerms(text) ? null : terms],
      );
      return { id, terms };
    });
  }

  #idAt(at: number): number {
    const last = this.#sql<number | null>("SELECT max(id) FROM passages WHERE id >= ? AND id < ?").pluck();
    const second = Math.min(Math.max(1, Math.floor(at / 1000)), LATEST_SECOND);
    for (let first = second * IDS_A_SECOND; ; first += IDS_A_SECOND) {
      const id = (last.get(first, first + IDS_A_SECOND) ?? first - 1) + 1;
      if (id < first + IDS_A_SECOND) return id;
    }
  }
}
