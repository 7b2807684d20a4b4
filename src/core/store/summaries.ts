import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../protocol/collections.ts";
import { sumTokens, type Tokens } from "../../protocol/tokens.ts";
import { Announcer } from "../support/announcer.ts";
import type { Layout } from "./layout.ts";
import type { Database } from "./sqlite.ts";

type Owner = { nodeId: string; projectId: string };
type Totals = Record<keyof Owner, Map<string, Tokens>>;

/** What was last read of each conversation's transcript. Each counts once, for the node that had it last, and outlives that. */
export class ConversationSummaries {
  readonly changed = new Announcer();
  readonly #database: Database;
  #totals: Totals | null = null;

  constructor(database: Database, layout: Layout) {
    this.#database = database;
    for (const change of [this.changed, layout.merged])
      change.listen(() => {
        this.#totals = null;
      });
  }

  /** As it was saved. */
  of<Summary>(conversation: string): Summary | null {
    return JSON.parse(this.#row(conversation)?.summary ?? "null");
  }

  save(conversation: string, owner: Owner, summary: { tokens: Tokens | null }): void {
    const row = { ...owner, summary: JSON.stringify(summary) };
    if (isDeepStrictEqual(row, this.#row(conversation))) return;
    this.#database
      .prepare(
        "INSERT OR REPLACE INTO summaries SELECT @conversation, @nodeId, id, @summary FROM projects WHERE id = @projectId",
      )
      .run({ ...row, conversation });
    this.changed.announce();
  }

  /** By node or by project. One of which nothing was counted is missing. */
  tokensBy(key: keyof Owner): Map<string, Tokens> {
    this.#totals ??= this.#sum();
    return this.#totals[key];
  }

  #row(conversation: string) {
    return this.#database
      .prepare<[string], Owner & { summary: string }>(
        "SELECT node_id AS nodeId, project_id AS projectId, summary FROM summaries WHERE conversation = ?",
      )
      .get(conversation);
  }

  #sum(): Totals {
    const rows = this.#database
      .prepare<[], Owner & { tokens: string }>(
        `SELECT node_id AS nodeId, project_id AS projectId, summary ->> 'tokens' AS tokens
         FROM summaries WHERE tokens NOT NULL`,
      )
      .all();
    const by = (key: keyof Owner) =>
      new Map(
        [...groupBy(rows, (row) => row[key])].map(([id, own]) => [
          id,
          sumTokens(own.map(({ tokens }) => JSON.parse(tokens))),
        ]),
      );
    return { nodeId: by("nodeId"), projectId: by("projectId") };
  }
}
