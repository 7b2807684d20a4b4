import { existsSync, readdirSync, statSync } from "node:fs";
import { codeOf } from "../../protocol/reply.ts";
import { openCodeSessions } from "../store/opencode-database.ts";
import type { KnownStore, Sighting } from "../store/search/catalogue.ts";
import { archiveOf } from "./archives.ts";

export const below = (directory: string, name: string): string =>
  directory && name ? `${directory}/${name}` : directory || name;

export const isAbsence = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(codeOf(error));

/** What a path below a store would be, by its name alone. */
export function roleOf(store: KnownStore, path: string): "transcript" | "directory" | "database" | null {
  const archive = archiveOf(store);
  if (archive.kind !== "files")
    return path ? (archive.databases.test(path) ? "database" : null) : "directory";
  if (archive.transcripts.test(path)) return "transcript";
  return !path || archive.directories.test(path) ? "directory" : null;
}

/** Null if it is not there. Our copy of a transcript counts only once the agent has deleted its own. */
export function sightFile(store: KnownStore, path: string): Sighting | null {
  if (store.original && existsSync(below(store.original, path))) return null;
  const stat = statSync(below(store.folder, path), { throwIfNoEntry: false });
  if (!stat?.isFile()) return null;
  return { stamp: `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}`, modifiedAt: stat.mtimeMs };
}

/** `sight` may throw, as the listing itself may. */
type Listing = { transcripts: string[]; sight(name: string): Sighting | null; directories: string[] };

/** A database is listed as if its conversations were its files. */
export function list(store: KnownStore, directory: string): Listing {
  const path = below(store.folder, directory);
  if (roleOf(store, directory) === "database") {
    const sessions = new Map(
      statSync(path).size > 0 ? openCodeSessions(path).map((each) => [each.name, each]) : [],
    );
    return {
      transcripts: [...sessions.keys()],
      sight: (name) => sessions.get(name) ?? null,
      directories: [],
    };
  }
  const listing: Listing = {
    transcripts: [],
    sight: (name) => sightFile(store, below(directory, name)),
    directories: [],
  };
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    const role = roleOf(store, below(directory, entry.name));
    if (role === "transcript") listing.transcripts.push(entry.name);
    else if (role === "database" || (role && !entry.isFile()))
      listing.directories.push(below(directory, entry.name));
  }
  return listing;
}
