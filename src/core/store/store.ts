import { lstatSync, readlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf } from "../../protocol/reply.ts";
import type { StoredText } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import { Backups } from "./backups.ts";
import { copyInMemory, Lost, openForReading, openForWriting, withCopy } from "./database.ts";
import { DatabaseFile } from "./database-file.ts";
import { EventLog } from "./event-log.ts";
import { History } from "./history.ts";
import { Layout } from "./layout.ts";
import { Ledger } from "./ledger.ts";
import { Marks } from "./marks.ts";
import { OtherProfiles } from "./other-profiles.ts";
import type { Profile } from "./profile.ts";
import { type ProfileFiles, whyUnwritable } from "./profile-files.ts";
import { Prompts } from "./prompts.ts";
import { install, RESTORED, Restoration, replacementFor, unlessOutdated } from "./restore.ts";
import { Routes } from "./routes.ts";
import { Screens } from "./screens.ts";
import { SettingsFile } from "./settings-file.ts";
import type { Database } from "./sqlite.ts";
import { ConversationSummaries } from "./summaries.ts";
import { Tabs } from "./tabs.ts";

/** `write` is for the holder of the lock. `read` stands in for another who has it, and `copy` is for when nobody can. */
export type Access = "write" | "read" | "copy";

const OPENERS = { write: openForWriting, read: openForReading, copy: copyInMemory };

function connect(files: ProfileFiles, access: Access, now: number): Database {
  try {
    const database = OPENERS[access](files.database);
    return access === "write" ? unlessOutdated(database, files) : database;
  } catch (error) {
    if (!(error instanceof Lost)) throw error;
    const replacement = replacementFor(files, error, now);
    if (access !== "write") return replacement;
    install(replacement, files, now);
    replacement.close();
    return openForWriting(files.database);
  }
}

/** A profile that cannot be written is still read, so that sessions can be listed and ended. */
function openDatabase(files: ProfileFiles, access: Access, now: number): Database {
  try {
    const database = connect(files, access, now);
    if (database.memory) database.pragma("query_only = ON");
    return database;
  } catch (error) {
    if (access === "copy" || !codeOf(error) || !whyUnwritable(files)) throw error;
    return openDatabase(files, "copy", now);
  }
}

/** People put the database on another disk that way. Its log is then there too, and the link may lead to nothing. */
const followLink = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolve(dirname(path), readlinkSync(path))
    : path;

/** Everything that a profile holds. */
export function openStore(profile: Profile, access: Access, environment: NodeJS.ProcessEnv, clock: Clock) {
  const files = { ...profile, database: followLink(profile.database) };
  const database = openDatabase(files, access, clock.now());
  const layout = new Layout(database, clock);
  const [prompts, marks] = [new Prompts(database, layout, clock), new Marks(database, layout)];
  const isWritable = !database.memory && !database.readonly;
  const file = isWritable ? new DatabaseFile(database, files.database) : null;
  return {
    settings: new SettingsFile(profile.settings, environment),
    layout,
    tabs: new Tabs(layout),
    prompts,
    marks,
    summaries: new ConversationSummaries(database, layout),
    ledger: new Ledger(database, layout.profileId, clock),
    routes: new Routes(database),
    screens: new Screens(database),
    log: new EventLog(database, layout, clock),
    history: new History(database),
    idleClocks: idleClocksIn(database),
    otherProfiles: new OtherProfiles(profile, clock),
    backups: new Backups(database, file, files, layout, [prompts, marks, layout.worktrees]),
    isWritable,
    restoration: layout.kept(RESTORED, Restoration.nullable(), null),
    isOpen: () => database.open,
    close: () => void (file ?? database).close(),
  };
}

export type Store = ReturnType<typeof openStore>;

/** Saved every minute, and so apart from the layout, whose every change is published. */
const idleClocksIn = (database: Database): StoredText => ({
  read: () =>
    database.prepare<[], string>("SELECT value FROM meta WHERE key = 'activity'").pluck().get() ?? null,
  write: (text) => void database.prepare("INSERT OR REPLACE INTO meta VALUES ('activity', ?)").run(text),
});

/** Uses a copy of another machine's profile. Its own files are only read. */
export const withCopyOf = <Result>(
  { database }: ProfileFiles,
  use: (copy: Pick<Store, "layout" | "routes">) => Result,
): Result => withCopy(database, (copy) => use({ layout: new Layout(copy), routes: new Routes(copy) }));
