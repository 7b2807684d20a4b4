import { chmodSync, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { codeOf } from "../../protocol/reply.ts";
import { shortFolder } from "../support/files.ts";
import { fingerprint } from "../support/ids.ts";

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

/** macOS has the shortest field for a socket's path. */
const MAX_SOCKET_PATH_BYTES = 103;

const STICKY = 0o1000;

/** Finds the folder that holds the settings and the profiles, and makes it if need be. */
export function openHome(environment: NodeJS.ProcessEnv): string {
  const named = environment.MOORAGE_HOME?.replace(/^~(?=\/|$)/, homedir());
  const wanted = named ? resolve(named) : envPaths("moorage", { suffix: "" }).data;
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  const folder = realpathSync(wanted);
  const { mode, uid } = statSync(folder);
  const servesOthers = mode & STICKY || folder === homedir() || uid !== process.getuid?.();
  if (mode & 0o077 && !servesOthers) chmodSync(folder, 0o700);
  return folder;
}

/** Where a profile's supervisor listens. */
export function socketOf({ folder }: ProfileFiles): string {
  const socket = join(folder, "supervisor.sock");
  const isTooLong = Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES;
  return isTooLong ? join(shortFolder(), `${fingerprint(folder, 24)}.sock`) : socket;
}

export const editionFile = (home: string, edition: number) =>
  join(profilesFolder(home), `owners.${edition}.json`);

export function editionsIn(home: string): number[] {
  try {
    return readdirSync(profilesFolder(home)).flatMap(
      (name) => Number(/^owners\.(\d+)\.json$/.exec(name)?.[1]) || [],
    );
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

export const latestEdition = (home: string) => Math.max(0, ...editionsIn(home));
