import { chmodSync, closeSync, existsSync, openSync, rmSync, statSync } from "node:fs";
import { codeOf } from "../../../protocol/reply.ts";
import { type Database, openSqlite } from "../sqlite.ts";

/** Raise it when the tables, the terms or what is taken from a transcript change. The index is then built again. */
const VERSION = 1;

/** Only a space parts two terms. Both kinds of quotes are doubled, since this stands within both. */
const SIGNS = "!\"\"#$%&''()*+,-./:;<=>?@[\\]^_`{|}~";

const SCHEMA = `
  CREATE TABLE stores (
    id INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, folder TEXT NOT NULL, place TEXT NOT NULL, original TEXT,
    UNIQUE (agent, folder)
  );
  CREATE TABLE transcripts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, store INTEGER NOT NULL, directory TEXT NOT NULL, name TEXT NOT NULL,
    stamp TEXT NOT NULL, modified_at INTEGER NOT NULL, is_unread INTEGER NOT NULL, problem TEXT,
    agent TEXT NOT NULL, conversation TEXT, folder TEXT, is_listed INTEGER NOT NULL DEFAULT 0, title TEXT, bookmark TEXT,
    UNIQUE (store, directory, name)
  );
  CREATE INDEX transcripts_by_age ON transcripts (is_unread, modified_at);
  CREATE INDEX transcripts_by_conversation ON transcripts (conversation, agent, modified_at, folder, is_listed);
  CREATE INDEX transcripts_with_problems ON transcripts (problem) WHERE problem NOT NULL;
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY, transcript INTEGER, position INTEGER NOT NULL, key TEXT,
    role TEXT NOT NULL, at INTEGER NOT NULL, text TEXT NOT NULL, kept_terms TEXT
  );
  CREATE INDEX passages_by_transcript ON passages (transcript, key);
  CREATE VIRTUAL TABLE terms USING fts5 (spaced, content = '', columnsize = 0, tokenize = "ascii tokenchars '${SIGNS}'");
  INSERT INTO terms (terms, rank) VALUES ('secure-delete', 1);
  PRAGMA user_version = ${VERSION};`;

const BUSY_MS = 3000;
const CACHE_KB = 8000;

/** SQLite's plain error is what a missing table or column gives. */
export const isDamage = (error: unknown): boolean =>
  /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT|MISMATCH)/.test(codeOf(error));

export const isBusy = (error: unknown): boolean => codeOf(error).startsWith("SQLITE_BUSY");

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

/**
 * The file of the search index. Several processes may use it at once. It has no write-ahead log, so that deleting this
 * one file deletes all, and so that erased text lingers nowhere.
 */
export class SearchFile {
  readonly database: Database;
  readonly #path: string;
  readonly #inode: number | undefined;

  /** One that is missing, damaged or of another version is begun anew. */
  static open(path: string): SearchFile {
    for (let isRetry = false; ; isRetry = true) {
      const file = new SearchFile(path);
      try {
        if (file.#prepare()) return file;
      } catch (error) {
        if (isRetry || !isDamage(error)) {
          file.close();
          throw error;
        }
      }
      file.discard();
    }
  }

  private constructor(path: string) {
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    const stat = statOf(path);
    if (stat && stat.mode & 0o077) chmodSync(path, stat.mode & 0o700);
    this.#path = path;
    this.#inode = stat?.ino;
    this.database = openSqlite(path, { timeout: BUSY_MS, fileMustExist: true });
  }

  isInPlace(): boolean {
    return statOf(this.#path)?.ino === this.#inode;
  }

  hasOurVersion(): boolean {
    return this.database.pragma("user_version", { simple: true }) === VERSION;
  }

  close(): void {
    this.database.close();
  }

  /** Another process may have put a sound one in its place already. */
  discard(): void {
    const isOurs = this.isInPlace();
    this.close();
    if (isOurs)
      for (const part of ["-journal", "-wal", "-shm", ""]) rmSync(this.#path + part, { force: true });
  }

  #prepare(): boolean {
    const { database } = this;
    database.exec(
      `PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -${CACHE_KB}`,
    );
    const isEmpty = () => !database.prepare("SELECT 1 FROM sqlite_schema").get();
    if (isEmpty()) database.transaction(() => isEmpty() && database.exec(SCHEMA)).immediate();
    return this.hasOurVersion();
  }
}
