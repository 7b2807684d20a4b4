import { lstatSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { codeOf } from "../../protocol/reply.ts";

export const nodeRequire = createRequire(import.meta.url);

/** A path inside the installed package, whether this code runs from source or from a bundle. */
export const packageFile = (...parts: string[]): string =>
  join(dirname(nodeRequire.resolve("#root/package.json")), ...parts);

/** Null if the file is not there. A look beforehand would not do for one that another process may remove. */
export function unlessMissing<Result>(use: () => Result): Result | null {
  try {
    return use();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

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
