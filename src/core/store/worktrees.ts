import type { Base } from "../git/changes.ts";
import { folderHolds } from "../machine/folders.ts";
import { Announcer } from "../support/announcer.ts";
import type { Database } from "./sqlite.ts";

export type StoredWorktree = {
  machine: string;
  folder: string;
  /** The folder of the repository's own working tree. */
  repository: string;
  /** Null until it has had a node. It may have been deleted since. */
  projectId: string | null;
  branch: string;
  base: Base;
  /** Where its branch began, if that was made for it. */
  start: string | null;
  /** The first of the ports that its set-up command was given. */
  port: number;
  /** Its files have been copied, and its set-up command has run. */
  isReady: boolean;
};

/** The worktrees that were made for tasks. They outlive their nodes, and their projects. */
export class WorktreeStore {
  readonly changed = new Announcer();
  readonly #database: Database;
  #cached: StoredWorktree[] | null = null;

  constructor(database: Database) {
    this.#database = database;
    this.changed.listen(() => {
      this.#cached = null;
    });
  }

  on(machine: string): StoredWorktree[] {
    this.#cached ??= this.#database
      .prepare<[], string>("SELECT entry FROM worktrees ORDER BY rowid")
      .pluck()
      .all()
      .map((entry) => JSON.parse(entry));
    return this.#cached.filter((worktree) => worktree.machine === machine);
  }

  holding(machine: string, folder: string): StoredWorktree | null {
    return this.on(machine).find((worktree) => folderHolds(worktree.folder, folder)) ?? null;
  }

  save(worktree: StoredWorktree): void {
    this.#database
      .prepare("INSERT INTO worktrees VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET entry = excluded.entry")
      .run(worktree.machine, worktree.folder, JSON.stringify(worktree));
    this.changed.announce();
  }

  forget({ machine, folder }: StoredWorktree): void {
    this.#database.prepare("DELETE FROM worktrees WHERE machine = ? AND folder = ?").run(machine, folder);
    this.changed.announce();
  }
}
