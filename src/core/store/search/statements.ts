import type BetterSqlite3 from "better-sqlite3";
import type { Database } from "../sqlite.ts";

export type Sql = <Row>(text: string) => BetterSqlite3.Statement<unknown[], Row>;

/** Prepares each statement once. */
export function statementsOf(database: Database): Sql {
  const prepared = new Map<string, BetterSqlite3.Statement>();
  return <Row>(text: string) => {
    if (!prepared.has(text)) prepared.set(text, database.prepare(text));
    return prepared.get(text) as BetterSqlite3.Statement<unknown[], Row>;
  };
}
