import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import { FORMAT, MIGRATIONS } from "./schema.ts";
import { type Database, openSqlite } from "./sqlite.ts";

/** "Moor", in the header of every database of ours. */
const APPLICATION_ID = 0x4d6f6f72;

const versionOf = (database: Database) => database.pragma("user_version", { simple: true }) as number;

const damaged = (path: string, detail: string) =>
  new Error(
    `The database ${path} is damaged (${detail}) and was left untouched. Your sessions are still running. Restore it from a backup, or move it away to start with an empty canvas.`,
  );

/** Looks without writing, so that a file which we will not use stays as it is. Null if there is none yet. */
const inspect = (path: string): Database | null =>
  statSync(path, { throwIfNoEntry: false })?.size
    ? checked(path, openSqlite(path, { readonly: true }))
    : null;

/** Returns the database if this version can use it, and otherwise closes it. */
function checked(path: string, database: Database): Database {
  try {
    const verdict = database.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") throw damaged(path, String(verdict).replace(/\s+/g, " "));
    const isEmpty = !database.prepare("SELECT 1 FROM sqlite_schema").get();
    if (!isEmpty && database.pragma("application_id", { simple: true }) !== APPLICATION_ID) {
      throw damaged(path, "it is not one of Moorage's");
    }
    if (versionOf(database) > FORMAT) {
      throw new Error(
        `The database ${path} was written by a newer Moorage (format ${versionOf(database)}; this one reads up to ${FORMAT}) and was left untouched. Update Moorage to open it.`,
      );
    }
    if (!isEmpty && !MIGRATIONS.has(versionOf(database)))
      throw damaged(path, `no release wrote format ${versionOf(database)}`);
    return database;
  } catch (error) {
    database.close();
    throw /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error)) ? damaged(path, reasonOf(error)) : error;
  }
}

function migrate(database: Database): Database {
  for (const [format, migration] of MIGRATIONS) {
    if (format <= versionOf(database)) continue;
    database.transaction(() => {
      database.exec(migration);
      database.pragma(`application_id = ${APPLICATION_ID}`);
      database.pragma(`user_version = ${format}`);
    })();
  }
  return database;
}

function connectForWriting(path: string): Database {
  try {
    const existing = inspect(path);
    existing?.close();
    if (!existing) writeFileSync(path, "", { flag: "a", mode: 0o600 });
    return openSqlite(path, {});
  } catch (error) {
    if (codeOf(error) !== "SQLITE_IOERR_SHMSIZE") throw error;
    // A full disk has no room for the log's index, and a kill must still work. A sole user keeps it in memory.
    const database = openSqlite(path, {});
    database.pragma("locking_mode = EXCLUSIVE");
    return checked(path, database);
  }
}

/** Only for the holder of the supervisor's lock. */
export function openForWriting(path: string): Database {
  const database = connectForWriting(path);
  database.pragma("journal_mode = WAL");
  // Survives any crash of ours. A power cut can lose the last moments, and takes the sessions too.
  database.pragma("synchronous = NORMAL");
  database.pragma("foreign_keys = ON");
  return migrate(database);
}

export function openForReading(path: string): Database {
  const database = inspect(path) ?? migrate(openSqlite(":memory:", {}));
  if (versionOf(database) === FORMAT) return database;
  database.close();
  throw new Error("An older Moorage holds this profile and does not answer. End it, and try again.");
}

/**
 * Uses a copy in the current format, of a database that may be another machine's. Even a reader writes to the
 * index of the log, and that index cannot be shared between machines.
 */
export function withCopy<Result>(path: string, use: (copy: Database) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "moorage-copy-"));
  const copy = join(folder, "moorage.db");
  let database: Database | undefined;
  try {
    for (const part of ["", "-wal"]) if (existsSync(path + part)) copyFileSync(path + part, copy + part);
    database = openForWriting(copy);
    return use(database);
  } catch (cause) {
    throw new Error(reasonOf(cause).replace(copy, path), { cause });
  } finally {
    database?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
