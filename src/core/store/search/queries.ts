import type { PageStart } from "../../../protocol/search.ts";
import type { Place } from "../resumption.ts";
import type { Role } from "./passages.ts";
import type { Sql } from "./statements.ts";
import type { Wanted } from "./terms.ts";

export type Listed = { agent: string; id: string; title: string | null; updatedAt: number };
export type Located = { folder: string | null; title: string | null; place: Place };
export type Hit = { agent: string; conversation: string; role: Role; at: number; text: string };

/** Within quotes, FTS5 takes nothing for an operator. */
const expressionOf = ({ words, isOpenEnded }: Wanted) =>
  words.map((terms) => `"${terms.join(" ").replaceAll('"', '""')}"`).join(" ") + (isOpenEnded ? "*" : "");

/** A conversation can have several transcripts, of which the latest tells its folder and its title. */
const LISTED = `
  SELECT id AS transcript, agent, conversation, folder, max(modified_at) AS updatedAt FROM transcripts
  WHERE conversation NOT NULL AND is_listed GROUP BY conversation, agent
  HAVING folder = :folder OR substr(folder, 1, length(:below)) = :below`;

export class Queries {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** The latest passage of each conversation that has one with all the words, the newest first. */
  hits(wanted: Wanted, limit: number): Hit[] {
    const matching = this.#sql<{ id: number; agent: string; conversation: string }>(
      `SELECT passages.id, agent, conversation FROM terms
       CROSS JOIN passages ON passages.id = terms.rowid CROSS JOIN transcripts ON transcripts.id = transcript
       WHERE terms MATCH ? AND conversation NOT NULL ORDER BY terms.rowid DESC`,
    );
    const passage = this.#sql<Pick<Hit, "role" | "at" | "text">>(
      "SELECT role, at, text FROM passages WHERE id = ?",
    );
    const hits = new Map<string, Hit>();
    for (const { id, agent, conversation } of matching.iterate(expressionOf(wanted))) {
      const key = `${agent} ${conversation}`;
      const found = !hits.has(key) && passage.get(id);
      if (found && hits.set(key, { agent, conversation, ...found }).size >= limit) break;
    }
    return [...hits.values()];
  }

  locate(agent: string, conversation: string): Located | null {
    const row = this.#sql<Omit<Located, "place"> & { place: string }>(
      `SELECT transcripts.folder, title, place FROM transcripts JOIN stores ON stores.id = store
       WHERE conversation = ? AND transcripts.agent = ? ORDER BY is_listed DESC, modified_at DESC`,
    ).get(conversation, agent);
    return row ? { ...row, place: JSON.parse(row.place) } : null;
  }

  /** Of those that were started in that folder or below it, the newest first. `total` counts all pages. */
  page(folder: string, after: PageStart | undefined, limit: number): { rows: Listed[]; total: number } {
    const rows = this.#sql<Listed & { total: number }>(
      `WITH listed AS MATERIALIZED (${LISTED}), page AS (
         SELECT * FROM listed WHERE :at IS NULL OR (updatedAt, conversation) < (:at, :id)
         ORDER BY updatedAt DESC, conversation DESC LIMIT :limit
       )
       SELECT page.agent, page.conversation AS id, title, updatedAt, (SELECT count(*) FROM listed) AS total
       FROM page JOIN transcripts ON transcripts.id = transcript ORDER BY updatedAt DESC, page.conversation DESC`,
    ).all({ folder, below: folder.replace(/\/?$/, "/"), at: after?.updatedAt, id: after?.id, limit });
    return { rows: rows.map(({ total, ...row }) => row), total: rows[0]?.total ?? 0 };
  }
}
