import { existsSync, realpathSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { type Database, openSqlite } from "./sqlite.ts";

/** A plain read-only connection would make a log and its index beside the database, and leave them there. */
function openUntouched(path: string): Database {
  const open = (how: string) =>
    openSqlite(`${pathToFileURL(path)}?${how}`, { readonly: true, timeout: 1000 });
  if (!statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) return open("immutable=1");
  if (existsSync(`${path}-shm`)) return open("readonly_shm=1");
  // Nobody has it open. In this mode, the log's index is kept in memory.
  const database = open("vfs=unix-none");
  database.pragma("locking_mode = EXCLUSIVE");
  return database;
}

function reading<Result>(path: string, read: (database: Database) => Result): Result {
  const database = openUntouched(realpathSync(path));
  try {
    return database.transaction(() => read(database))();
  } finally {
    database.close();
  }
}

const Sighted = z.object({ name: z.string(), stamp: z.string(), modifiedAt: z.number() });

/** Its conversations, without those of subagents. A session's own time does not move while a reply is written. */
export const openCodeSessions = (path: string) =>
  reading(path, (database) =>
    database
      .prepare(
        `SELECT id AS name, time_updated AS modifiedAt, concat_ws(':', time_updated, time_archived, length(title),
           (SELECT count(*) FROM message WHERE session_id = session.id),
           (SELECT count(*) FROM part WHERE session_id = session.id),
           (SELECT concat_ws(':', time_updated, (SELECT max(time_updated) FROM part WHERE message_id = message.id))
            FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1)) AS stamp
         FROM session WHERE parent_id IS NULL`,
      )
      .all()
      .map((row) => Sighted.parse(row)),
  );

const Session = z.object({
  title: z.string().nullable(),
  folder: z.string(),
  archivedAt: z.number().nullable(),
});
const Row = z.object({ id: z.string(), at: z.number(), data: z.string().nullable() });

const MESSAGES_AT_ONCE = 50;

/** Some of a session's messages from the nth on, with their parts of text. Null if the session has gone. */
export const openCodeMessages = (path: string, id: string, from: number, longestPart: number) =>
  reading(path, (database) => {
    const session = database
      .prepare("SELECT title, directory AS folder, time_archived AS archivedAt FROM session WHERE id = ?")
      .get(id);
    if (!session) return null;
    // A user's message holds the diffs of its turn.
    const messages = database.prepare(
      `SELECT id, time_created AS at, iif(json_valid(data), json_remove(data, '$.summary.diffs'), NULL) AS data
       FROM message WHERE session_id = ? ORDER BY time_created, id LIMIT ${MESSAGES_AT_ONCE} OFFSET ?`,
    );
    const parts = database.prepare(
      `SELECT id, time_created AS at, data FROM part WHERE message_id = ?
       AND CASE WHEN octet_length(data) <= ? AND json_valid(data) THEN data ->> 'type' = 'text' END ORDER BY id`,
    );
    const rows = z.array(Row).parse(messages.all(id, from));
    return {
      ...Session.parse(session),
      messages: rows.map((row) => ({ ...row, parts: z.array(Row).parse(parts.all(row.id, longestPart)) })),
      hasMore: rows.length === MESSAGES_AT_ONCE,
    };
  });
