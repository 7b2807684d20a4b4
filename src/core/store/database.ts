import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import { unlessMissing } from "../support/files.ts";
import { FORMAT, MIGRATIONS } from "./schema.ts";
import { type Database, openSqlite } from "./sqlite.ts";

/** "Moor", in the header of every database of ours. */
const APPLICATION_ID = 0x4d6f6f72;
/** Earlier ones left what was deleted in their free pages. */
const FIRST_TO_OVERWRITE = 4;

const versionOf = (database: Database) => database.pragma("user_version", { simple: true }) as number;

/** Its message is what became of the file, as in "The database was deleted". */
export class Lost extends Error {}

export const isCorruption = (error: unknown): boolean => /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error));

const notOurs = (path: string, detail: string) =>
  new Error(
    `The database ${path} ${detail}, and was left untouched. Your sessions are still running. Move it away to go on without it.`,
  );

/** Returns the database if this version can use it, and otherwise closes it. */
function checked(path: string, database: Database): Database {
  try {
    const verdict = database.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") throw new Lost("was damaged (it failed SQLite's check)");
    if (!database.prepare("SELECT 1 FROM sqlite_schema").get()) throw new Lost("was emptied");
    if (database.pragma("application_id", { simple: true }) !== APPLICATION_ID)
      throw notOurs(path, "is not one of Moorage's");
    if (versionOf(database) > FORMAT) {
      throw new Error(
        `The database ${path} was written by a newer Moorage (format ${versionOf(database)}; this one reads up to ${FORMAT}) and was left untouched. Update Moorage to open it.`,
      );
    }
    if (!MIGRATIONS.has(versionOf(database)))
      throw notOurs(path, `is odd: no release wrote format ${versionOf(database)}`);
    return database;
  } catch (error) {
    database.close();
    throw isCorruption(error) ? new Lost(`was damaged (${reasonOf(error)})`) : error;
  }
}

function assertThere(path: string): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!size) throw new Lost(size === 0 ? "was emptied" : "was deleted");
}

function migrate(database: Database): Database {
  database.pragma("secure_delete = ON");
  for (const [format, migration] of MIGRATIONS) {
    if (format <= versionOf(database)) continue;
    if (format === FIRST_TO_OVERWRITE && !database.memory) database.exec("VACUUM");
    database.transaction(() => {
      database.exec(migration);
      database.pragma(`application_id = ${APPLICATION_ID}`);
      database.pragma(`user_version = ${format}`);
    })();
  }
  database.pragma("foreign_keys = ON");
  return database;
}

function connectForWriting(path: string): Database {
  try {
    // Looked at without writing, so that a file which we will not use stays as it is.
    checked(path, openSqlite(path, { readonly: true })).close();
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
  assertThere(path);
  const database = connectForWriting(path);
  try {
    database.pragma("journal_mode = WAL");
    // Survives any crash of ours. A power cut can lose the last moments, and takes the sessions too.
    database.pragma("synchronous = NORMAL");
    // `DatabaseFile` does it, after a look at the file.
    database.pragma("wal_autocheckpoint = 0");
    return migrate(database);
  } catch (error) {
    database.close();
    throw error;
  }
}

export function openForReading(path: string): Database {
  assertThere(path);
  const database = checked(path, openSqlite(path, { readonly: true }));
  if (versionOf(database) === FORMAT) return database;
  database.close();
  throw new Error("An older Moorage holds this profile and does not answer. End it, and try again.");
}

export const emptyInMemory = (): Database => migrate(openSqlite(":memory:", {}));

/**
 * A copy in the current format, of a database that cannot be written or may be another machine's. Even a reader
 * writes to the index of the log, and that index cannot be shared between machines.
 */
export function copyInMemory(path: string): Database {
  assertThere(path);
  // The log comes first: a writer that closes meanwhile moves it into the file, and then removes it.
  const log = unlessMissing(() => readFileSync(`${path}-wal`));
  const bytes = log?.length ? withLogApplied(path, log) : readFileSync(path);
  // These two bytes say that there is a log, which a database in memory cannot have.
  if (bytes.length > 20) bytes.fill(1, 18, 20);
  return migrate(checked(path, openSqlite(bytes, {})));
}

function withLogApplied(path: string, log: Buffer): Buffer {
  const folder = mkdtempSync(join(tmpdir(), "moorage-copy-"));
  const copy = join(folder, "moorage.db");
  try {
    writeFileSync(copy, readFileSync(path));
    writeFileSync(`${copy}-wal`, log);
    checked(path, openSqlite(copy, {})).close();
    return readFileSync(copy);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function withCopy<Result>(path: string, use: (copy: Database) => Result): Result {
  let database: Database | undefined;
  try {
    database = copyInMemory(path);
    return use(database);
  } catch (error) {
    throw error instanceof Lost ? new Error(`The database ${path} ${error.message}.`) : error;
  } finally {
    database?.close();
  }
}
