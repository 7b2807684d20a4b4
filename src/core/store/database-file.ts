import { closeSync, copyFileSync, openSync, readSync, renameSync, rmSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Database } from "./sqlite.ts";

/** The first page of every table is within it. */
const HEAD_BYTES = 96 * 1024;

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

/** The file behind a database that is open for writing. Only our own checkpoints change it, so any other change is harm. */
export class DatabaseFile {
  readonly #database: Database;
  readonly #path: string;
  /** Open for as long as the database is, since closing any descriptor of the file would drop SQLite's locks. */
  readonly #descriptor: number;
  readonly #inodes: (number | undefined)[];
  #content: { size: number; head: Buffer };

  constructor(database: Database, path: string) {
    this.#database = database;
    this.#path = path;
    this.#descriptor = openSync(path, "r");
    this.#inodes = this.#inodesNow();
    this.#content = this.#contentNow();
  }

  get size(): number {
    return this.#content.size;
  }

  get logSize(): number {
    return statOf(`${this.#path}-wal`)?.size ?? 0;
  }

  /** Whether what we write still lands in the profile. */
  isInPlace(): boolean {
    return isDeepStrictEqual([this.#inodes, this.#content], [this.#inodesNow(), this.#contentNow()]);
  }

  /** Then a read could mix our pages with others, and be wrong without failing. */
  isWrittenOver(): boolean {
    const content = this.#contentNow();
    return (
      this.#inodesNow()[0] === this.#inodes[0] &&
      content.size > 0 &&
      !isDeepStrictEqual(content, this.#content)
    );
  }

  /** Never into a file that was harmed, which would then pass for whole. */
  checkpoint(mode: "PASSIVE" | "TRUNCATE"): void {
    if (!this.isInPlace()) return;
    try {
      this.#database.pragma(`wal_checkpoint(${mode})`);
    } finally {
      this.#content = this.#contentNow();
    }
  }

  /** Our log must not be applied to what has taken the file's place, be it by this closing or by the next opening. */
  close(): void {
    const found = `${this.#path}.new`;
    try {
      if (this.isWrittenOver()) {
        copyFileSync(this.#path, found);
        renameSync(found, this.#path);
      }
    } catch {
      // On a full disk it must still close, and is then checked as any other.
    }
    this.#database.close();
    closeSync(this.#descriptor);
    const [file, log] = this.#inodesNow();
    if (file === this.#inodes[0] || log !== this.#inodes[1]) return;
    for (const part of ["-wal", "-shm"]) rmSync(this.#path + part, { force: true });
  }

  #inodesNow() {
    return ["", "-wal"].map((part) => statOf(this.#path + part)?.ino);
  }

  #contentNow() {
    const head = Buffer.alloc(HEAD_BYTES);
    readSync(this.#descriptor, head, { position: 0 });
    return { size: statOf(this.#path)?.size ?? 0, head };
  }
}
