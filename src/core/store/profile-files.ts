import { join } from "node:path";

/** The key of a home's first profile, which lives in the home itself. */
export const FIRST = "first";

export const profilesFolder = (home: string): string => join(home, "profiles");

/** Where a profile of that home keeps what. */
export function filesOf(home: string, key: string) {
  const folder = key === FIRST ? home : join(profilesFolder(home), key);
  return {
    folder,
    database: join(folder, "moorage.db"),
    lock: join(folder, "supervisor.lock"),
    log: join(folder, "logs", "supervisor.log"),
    summary: join(folder, "summary.json"),
  };
}

export type ProfileFiles = ReturnType<typeof filesOf>;
