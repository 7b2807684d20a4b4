import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { emptyInMemory, isCorruption } from "./database.ts";
import type { DatabaseFile } from "./database-file.ts";
import type { Layout } from "./layout.ts";
import { copyRows } from "./merge.ts";
import type { ProfileFiles } from "./profile-files.ts";
import { type Database, openSqlite } from "./sqlite.ts";

/** In the order of their references. Without the screens, the log and the history, they are small enough to copy often. */
export const LAYOUT_TABLES = [
  "meta",
  "machines",
  "projects",
  "nodes",
  "prompts",
  "marks",
  "worktrees",
  "summaries",
  "ended_conversations",
  "ledger_sessions",
  "ledger_processes",
];

const MB = 1024 ** 2;
const LOG_BYTES = 4 * MB;
const HOUR_MS = 3600_000;
const SET_ASIDE_MS = 7 * 24 * HOUR_MS;
const SET_ASIDE = /^damaged-(\d+)\./;

/** The whole ones come newest first. */
export const backupsOf = ({ backups }: ProfileFiles) => ({
  layout: join(backups, "layout.db"),
  whole: [join(backups, "whole.1.db"), join(backups, "whole.2.db")] as const,
  setAside: (at: number) => join(backups, `damaged-${at}.db`),
  draft: join(backups, "draft"),
});

export const modifiedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Among the meta data: how many times the layout has been copied, which tells an older database from a newer. */
export const EDITION = "edition";

/** Copies of the open database, for the holder of the lock. Nobody else has its file. */
export class Backups {
  readonly #database: Database;
  readonly #files: ProfileFiles;
  readonly #paths: ReturnType<typeof backupsOf>;
  readonly #file: DatabaseFile | null;
  #isCorrupt = false;
  #isBehind: boolean;
  #restsUntil = 0;

  constructor(
    database: Database,
    file: DatabaseFile | null,
    files: ProfileFiles,
    { changed, metaChanged, discarded }: Layout,
    others: { changed: { listen(listener: () => void): unknown } }[],
  ) {
    this.#database = database;
    this.#file = file;
    this.#files = files;
    this.#paths = backupsOf(files);
    // A log is left by a supervisor that was killed, perhaps before it had copied its last change.
    this.#isBehind = !existsSync(this.#paths.layout) || (file?.logSize ?? 0) > 0;
    for (const source of [changed, metaChanged, ...others.map((other) => other.changed)])
      source.listen(() => {
        this.#isBehind = true;
      });
    discarded.listen(() => {
      this.#forgetAtOnce();
      // A node's screen is overwritten in the database, and would still be in the log.
      this.#emptyLog();
    });
  }

  isInPlace(): boolean {
    return !this.#isCorrupt && (this.#file?.isInPlace() ?? false);
  }

  /** Puts all that was written beyond a power cut, and beyond the loss of the database. Throws if it is not. */
  secure(): void {
    if (this.isInPlace()) this.#saveLayout();
    this.flush();
  }

  /** The same for a power cut alone. */
  flush(): void {
    if (!this.isInPlace())
      throw new Error(
        `${this.#files.database} was removed or damaged just now. It is being restored: try again.`,
      );
    this.#file?.checkpoint("PASSIVE");
  }

  /** A larger database is copied whole less often: a minute for each megabyte past the second, up to an hour. */
  async catchUp(): Promise<void> {
    if (!this.#file || !this.isInPlace()) return;
    if (this.#isBehind) this.#saveLayout();
    if (this.#file.logSize > LOG_BYTES) this.#emptyLog();
    const { layout, whole, draft } = this.#paths;
    const wholeAt = modifiedAt(whole[0]);
    const restMs = Math.min(HOUR_MS, (this.#file.size / MB - 2) * 60_000);
    if (wholeAt > modifiedAt(layout) || Math.abs(Date.now() - wholeAt) < restMs) return;
    try {
      rmSync(`${draft}.whole`, { force: true });
      await this.#database.backup(`${draft}.whole`);
      if (this.isInPlace()) this.#publishWhole();
    } finally {
      rmSync(`${draft}.whole`, { force: true });
    }
  }

  /** Before the database is closed. One that was deleted is still whole until then. */
  saveLast(): void {
    if (this.#file?.isWrittenOver()) return;
    const isInPlace = this.isInPlace();
    if (this.#isBehind || !isInPlace) this.#saveLayout();
    if (isInPlace) return;
    rmSync(`${this.#paths.draft}.whole`, { force: true });
    this.#database.prepare("VACUUM INTO ?").run(`${this.#paths.draft}.whole`);
    this.#publishWhole();
  }

  /** Or a restore would bring an ended node back. When many end together, it gets a tenth of the time. */
  #forgetAtOnce(): void {
    const began = performance.now();
    if (began < this.#restsUntil || !this.isInPlace()) return;
    try {
      this.#saveLayout();
    } catch {
      // `catchUp` tries again, and reports it.
    }
    this.#restsUntil = began + 10 * (performance.now() - began);
  }

  #emptyLog(): void {
    try {
      if (this.isInPlace()) this.#file?.checkpoint("TRUNCATE");
    } catch {
      // On a full disk, the next one does it.
    }
  }

  #publishWhole(): void {
    const { whole, draft } = this.#paths;
    chmodSync(`${draft}.whole`, 0o600);
    if (existsSync(whole[0])) renameSync(whole[0], whole[1]);
    renameSync(`${draft}.whole`, whole[0]);
  }

  #saveLayout(): void {
    const { layout, draft } = this.#paths;
    const copy = emptyInMemory();
    try {
      this.#database
        .prepare("INSERT INTO meta VALUES (?, '1') ON CONFLICT DO UPDATE SET value = value + 1")
        .run(EDITION);
      copy.transaction(() => {
        copy.exec("DELETE FROM meta");
        for (const table of LAYOUT_TABLES) copyRows(this.#database, copy, table);
      })();
      mkdirSync(this.#files.backups, { recursive: true, mode: 0o700 });
      writeFileSync(draft, copy.serialize(), { mode: 0o600 });
      renameSync(draft, layout);
      this.#isBehind = false;
      this.#forgetWhatIsGone(copy);
    } catch (error) {
      this.#isCorrupt ||= isCorruption(error);
      throw error;
    } finally {
      copy.close();
      rmSync(draft, { force: true });
    }
  }

  #forgetWhatIsGone(current: Database): void {
    for (const path of this.#paths.whole.filter(existsSync)) {
      const at = new Date(modifiedAt(path));
      try {
        withoutWhatIsGone(path, current);
        utimesSync(path, at, at);
      } catch {
        // It could not be restored from either, and must not keep what was deleted.
        rmSync(path, { force: true });
      }
    }
    for (const name of readdirSync(this.#files.backups))
      if (Date.now() - Number(SET_ASIDE.exec(name)?.[1]) > SET_ASIDE_MS)
        rmSync(join(this.#files.backups, name));
  }
}

/** A screen goes with its node, and so does all that was sealed for it. */
function withoutWhatIsGone(path: string, current: Database): void {
  const backup = openSqlite(path, {});
  try {
    for (const pragma of [
      "journal_mode = MEMORY",
      "synchronous = OFF",
      "secure_delete = ON",
      "foreign_keys = ON",
    ])
      backup.pragma(pragma);
    for (const table of ["nodes", "projects"]) {
      const ids = current.prepare(`SELECT json_group_array(id) FROM ${table}`).pluck().get();
      backup.prepare(`DELETE FROM ${table} WHERE id NOT IN (SELECT value FROM json_each(?))`).run(ids);
    }
    backup.exec(
      "DELETE FROM ended_conversations WHERE entry ->> 'nodeId' NOT IN (SELECT id FROM nodes UNION SELECT '')",
    );
  } finally {
    backup.close();
  }
}
