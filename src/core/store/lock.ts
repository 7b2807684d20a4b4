import { existsSync } from "node:fs";
import { codeOf } from "../../protocol/reply.ts";
import { openSqlite } from "./sqlite.ts";

export type Lock = { release(): void };

/**
 * Takes the profile's lock, or returns null if another process has it. The system drops it when its
 * holder dies, and also if the holder opens and closes the file by any means but SQLite's.
 */
export function tryLock(path: string): Lock | null {
  const database = openSqlite(path, { timeout: 0 });
  try {
    // No journal file, so that the lock can be had on a full disk.
    database.pragma("journal_mode = MEMORY");
    database.exec("BEGIN EXCLUSIVE");
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (codeOf(error).startsWith("SQLITE_BUSY")) return null;
    throw error;
  }
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const database = openSqlite(path, { timeout: 0, readonly: true });
  try {
    database.pragma("user_version");
    return false;
  } catch (error) {
    if (codeOf(error).startsWith("SQLITE_BUSY")) return true;
    throw error;
  } finally {
    database.close();
  }
}
