import { chmodSync, lstatSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { fingerprint } from "../support/ids.ts";

export type Profile = { folder: string; database: string; lock: string; socket: string; settings: string };

/** macOS has the shortest field for a socket's path. */
const MAX_SOCKET_PATH_BYTES = 103;
const STICKY = 0o1000;

/** For sockets, where a profile's own path is too long. Not `TMPDIR`, which may differ between two of its clients. */
export function shortFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/moorage-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid || found.mode & 0o077) {
    throw new Error(`${folder} is not a private folder of yours. Remove it, or use a shorter MOORAGE_HOME.`);
  }
  return folder;
}

const shortSocketPath = (profileFolder: string) =>
  join(shortFolder(), `${fingerprint(profileFolder, 24)}.sock`);

/** Finds the profile's folder, and makes it if need be. */
export function openProfile(environment: NodeJS.ProcessEnv): Profile {
  const named = environment.MOORAGE_HOME?.replace(/^~(?=\/|$)/, homedir());
  const wanted = named ? resolve(named) : envPaths("moorage", { suffix: "" }).data;
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  const folder = realpathSync(wanted);
  const { mode, uid } = statSync(folder);
  const servesOthers = mode & STICKY || folder === homedir() || uid !== process.getuid?.();
  if (mode & 0o077 && !servesOthers) chmodSync(folder, 0o700);

  const socket = join(folder, "supervisor.sock");
  return {
    folder,
    database: join(folder, "moorage.db"),
    lock: join(folder, "supervisor.lock"),
    socket: Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES ? shortSocketPath(folder) : socket,
    settings: join(folder, "settings.json"),
  };
}
