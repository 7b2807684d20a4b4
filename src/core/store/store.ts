import type { StoredText } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import { openForReading, openForWriting, withCopy } from "./database.ts";
import { EventLog } from "./event-log.ts";
import { History } from "./history.ts";
import { Layout } from "./layout.ts";
import { Ledger } from "./ledger.ts";
import { OtherProfiles } from "./other-profiles.ts";
import type { Profile } from "./profile.ts";
import type { ProfileFiles } from "./profile-files.ts";
import { Routes } from "./routes.ts";
import { Screens } from "./screens.ts";
import { SettingsFile } from "./settings-file.ts";
import type { Database } from "./sqlite.ts";

/** Everything that a profile holds. `write` is only for the holder of its lock. */
export function openStore(
  profile: Profile,
  mode: "read" | "write",
  environment: NodeJS.ProcessEnv,
  clock: Clock,
) {
  const database = (mode === "read" ? openForReading : openForWriting)(profile.database);
  return {
    settings: new SettingsFile(profile.settings, environment),
    layout: new Layout(database, clock),
    ledger: new Ledger(database, clock),
    routes: new Routes(database),
    screens: new Screens(database),
    log: new EventLog(database, clock),
    history: new History(database),
    idleClocks: idleClocksIn(database),
    otherProfiles: new OtherProfiles(profile, clock),
    isOpen: () => database.open,
    close: () => void database.close(),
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
