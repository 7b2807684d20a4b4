import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reasonOf } from "../../protocol/reply.ts";
import { codeOf } from "../support/errors.ts";
import { MIGRATIONS } from "./migrations.ts";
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
    if (versionOf(database) > MIGRATIONS.length) {
      throw new Error(
        `The database ${path} was written by a newer Moorage (format ${versionOf(database)}; this one reads up to ${MIGRATIONS.length}) and was left untouched. Update Moorage to open it.`,
      );
    }
    return database;
  } catch (error) {
    database.close();
    throw /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error)) ? damaged(path, reasonOf(error)) : error;
  }
}

function migrate(database: Database): Database {
  for (const migration of MIGRATIONS.slice(versionOf(database))) {
    database.transaction(() => {
      database.exec(migration);
      database.pragma(`application_id = ${APPLICATION_ID}`);
      database.pragma(`user_version = ${versionOf(database) + 1}`);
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
  if (versionOf(database) === MIGRATIONS.length) return database;
  database.close();
  throw new Error("An older Moorage holds this profile and does not answer. End it, and try again.");
}

/**
 * A copy in the current format, of a database that may be another machine's. Even a reader writes to the
 * index of the log, and that index cannot be shared between machines.
 */
export function openCopy(path: string): { database: Database; dispose(): void } {
  const folder = mkdtempSync(join(tmpdir(), "moorage-copy-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const copy = join(folder, "moorage.db");
  try {
    for (const part of ["", "-wal"]) if (existsSync(path + part)) copyFileSync(path + part, copy + part);
    const database = openForWriting(copy);
    return {
      database,
      dispose() {
        database.close();
        remove();
      },
    };
  } catch (cause) {
    remove();
    throw new Error(reasonOf(cause).replace(copy, path), { cause });
  }
}
