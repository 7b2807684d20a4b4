import type { Database } from "./sqlite.ts";

/** In the order of their references. The ledger and the memory history tell of the other machine, and stay. */
const TABLES = [
  "machines",
  "projects",
  "nodes",
  "screens",
  "prompts",
  "marks",
  "worktrees",
  "summaries",
  "ended_conversations",
];

const EVENT = "at, action, machine, name, title, actor, reason, bytes";

export function copyRows(from: Database, into: Database, table: string, columns = "*"): void {
  const rows = from.prepare<[], unknown[]>(`SELECT ${columns} FROM ${table} ORDER BY rowid`).raw();
  const names = rows.columns().map(({ name }) => name);
  const insert = into.prepare(
    `INSERT INTO ${table} (${names}) VALUES (${names.map(() => "?")}) ON CONFLICT DO NOTHING`,
  );
  for (const row of rows.iterate()) insert.run(row);
}

/** Adds what another profile holds, all of it or none. Nothing of ours is replaced, and a second time adds nothing. */
export function mergeProfile(from: Database, into: Database): void {
  into.transaction(() => {
    for (const table of TABLES) copyRows(from, into, table);
    copyRows(from, into, "events", EVENT);
    // The log is read in the order of its ids.
    into.exec(`
      CREATE TEMP TABLE both_logs AS SELECT ${EVENT} FROM events GROUP BY ${EVENT} ORDER BY at, min(id);
      DELETE FROM events;
      INSERT INTO events (${EVENT}) SELECT * FROM both_logs ORDER BY rowid;
      DROP TABLE both_logs;
    `);
  })();
}
