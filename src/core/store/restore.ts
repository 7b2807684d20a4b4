import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { LOCAL } from "../../protocol/places.ts";
import { systemClock } from "../support/clock.ts";
import { backupsOf, EDITION, LAYOUT_TABLES, modifiedAt } from "./backups.ts";
import { copyInMemory, emptyInMemory, Lost, withCopy } from "./database.ts";
import { EventLog } from "./event-log.ts";
import { Layout } from "./layout.ts";
import { copyRows, mergeProfile } from "./merge.ts";
import type { ProfileFiles } from "./profile-files.ts";
import { DOUBT_PROMPTS } from "./prompts.ts";
import { type Database, openSqlite } from "./sqlite.ts";
import { readSummary } from "./summary.ts";

export const RESTORED = "restored";

/** What the user is to be told, and the machines whose sessions have been claimed again since. */
export const Restoration = z.object({ at: z.number(), text: z.string(), reclaimed: z.array(z.string()) });
export type Restoration = z.infer<typeof Restoration>;

function firstGood(paths: readonly string[]): { database: Database; at: number } | null {
  for (const path of paths) {
    try {
      return { database: copyInMemory(path), at: modifiedAt(path) };
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
    }
  }
  return null;
}

/** The database is sound, and lacks something that its backup has. */
class Outdated extends Lost {}

type Edition = { profile?: string; [EDITION]?: string };

const editionOf = (database: Database): Edition =>
  Object.fromEntries(
    database
      .prepare<[string], [string, string]>("SELECT key, value FROM meta WHERE key IN ('profile', ?)")
      .raw()
      .all(EDITION),
  );

function isBehind(database: Database, backupPath: string): boolean {
  let backup: Database | undefined;
  try {
    backup = openSqlite(backupPath, { readonly: true });
    const [ours, theirs] = [editionOf(database), editionOf(backup)];
    return ours.profile !== theirs.profile || Number(ours[EDITION] ?? 0) < Number(theirs[EDITION] ?? 0);
  } catch {
    // A backup that cannot be read has nothing to give, and is written anew.
    return false;
  } finally {
    backup?.close();
  }
}

/** Returns the database, unless going on with it would write its backups over with less. Then it closes it. */
export function unlessOutdated(database: Database, files: ProfileFiles): Database {
  if (!isBehind(database, backupsOf(files).layout)) return database;
  database.close();
  throw new Outdated("was behind its backup, as after a power cut or when another copy is put in its place");
}

/** The newest layout, with the screens, the log and the history of the newest whole copy. */
function fromBackups(files: ProfileFiles, lost: Lost): { database: Database; at: number } | null {
  const paths = backupsOf(files);
  // After a power cut, the database itself lacks only its last moments.
  const isNewest =
    lost instanceof Outdated && !withCopy(files.database, (found) => isBehind(found, paths.whole[0]));
  const [layout, whole] = [firstGood([paths.layout]), firstGood(isNewest ? [files.database] : paths.whole)];
  if (!layout || !whole) return layout ?? whole;
  const { database } = whole;
  database.pragma("foreign_keys = OFF");
  for (const table of LAYOUT_TABLES) {
    database.exec(`DELETE FROM ${table}`);
    copyRows(layout.database, database, table);
  }
  database.exec("DELETE FROM screens WHERE node_id NOT IN (SELECT id FROM nodes)");
  layout.database.close();
  return { database, at: layout.at };
}

/** What takes the place of a database that is not there, in memory. For a profile that was never used, a new one. */
export function replacementFor(files: ProfileFiles, lost: Lost, now: number): Database {
  const [backup, summary] = [fromBackups(files, lost), readSummary(files)];
  const database = backup?.database ?? emptyInMemory();
  if (!backup && !summary && !lost.message.startsWith("was damaged")) return database;

  // Somebody may have put it there to get something back.
  if (lost instanceof Outdated) withCopy(files.database, (found) => mergeProfile(found, database));

  const setMeta = database.prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)");
  if (!backup && summary?.profile) setMeta.run("profile", summary.profile);
  const outcome = backup
    ? `It was restored from its backup of ${new Date(backup.at).toLocaleString("sv")}.`
    : "No backup could be read, so nodes that were asleep are gone. Their agents still have the conversations.";
  const kept = lost instanceof Outdated ? " Projects and nodes that only it had are kept too." : "";
  const text = `The database ${files.database} ${lost.message}. ${outcome}${kept}`;
  setMeta.run(RESTORED, JSON.stringify({ at: now, text, reclaimed: [] } satisfies Restoration));
  // An ending that was in hand then may have been settled since.
  database.exec("DELETE FROM ledger_endings");
  database.exec(DOUBT_PROMPTS);
  const event = {
    action: "restore",
    machine: LOCAL,
    name: "the profile",
    title: null,
    by: "Moorage",
    bytes: null,
  } as const;
  const clock = { ...systemClock, now: () => now };
  new EventLog(database, new Layout(database, clock), clock).add({ ...event, reason: text });
  return database;
}

/** Whatever was there is set aside, and the replacement is put in its place whole or not at all. */
export function install(replacement: Database, files: ProfileFiles, now: number): void {
  const draft = `${files.database}.new`;
  writeFileSync(draft, replacement.serialize(), { mode: 0o600, flush: true });
  for (const part of ["-wal", "-shm", ""].filter((each) => existsSync(files.database + each))) {
    mkdirSync(files.backups, { recursive: true, mode: 0o700 });
    // The database may be on another disk, behind a link.
    copyFileSync(files.database + part, backupsOf(files).setAside(now) + part);
    if (part) rmSync(files.database + part);
  }
  renameSync(draft, files.database);
}

const TOLD_MS = 3 * 24 * 3600_000;

/** Long enough to be seen after a weekend, since the command line has no way to dismiss it. */
export const recentRestoration = (restoration: Restoration | null, now: number): string | null =>
  restoration && now - restoration.at < TOLD_MS ? restoration.text : null;
