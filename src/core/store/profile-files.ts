import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import { shortFolder, unlessMissing } from "../support/files.ts";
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
    backups: join(folder, "backups"),
    lock: join(folder, "supervisor.lock"),
    log: join(folder, "logs", "supervisor.log"),
    searchIndex: join(folder, "search.db"),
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
  const names = unlessMissing(() => readdirSync(profilesFolder(home))) ?? [];
  return names.flatMap((name) => Number(/^owners\.(\d+)\.json$/.exec(name)?.[1]) || []);
}

export const latestEdition = (home: string) => Math.max(0, ...editionsIn(home));

const OBSTACLES: Record<string, string> = {
  EROFS: "is on a disk that is read-only",
  EACCES: "is read-only",
  EPERM: "is read-only",
  ENOSPC: "is on a disk that is full",
  EDQUOT: "is on a disk where your quota is full",
};

export const isWriteObstacle = (error: unknown): boolean => codeOf(error) in OBSTACLES;

/** SQLite opens such a file all the same, and fails only at the first change. */
export function assertMayWrite({ folder, database, lock }: ProfileFiles): void {
  for (const path of [folder, database, `${database}-wal`, lock])
    unlessMissing(() => accessSync(path, constants.W_OK));
}

/** Found by trying. It is a sentence, or null. */
export function whyUnwritable(files: ProfileFiles): string | null {
  const { folder } = files;
  const probe = join(folder, `probe-${process.pid}`);
  try {
    assertMayWrite(files);
    try {
      // As much as the index of SQLite's log takes.
      writeFileSync(probe, Buffer.alloc(32 * 1024));
    } finally {
      if (existsSync(probe)) rmSync(probe);
    }
    return null;
  } catch (error) {
    return `The profile ${folder} ${OBSTACLES[codeOf(error)] ?? `cannot be written (${reasonOf(error)})`}.`;
  }
}

/** For ssh's sockets and questions, which a kill on another machine needs. */
export const workFolder = (files: ProfileFiles): string =>
  whyUnwritable(files) ? shortFolder() : files.folder;
