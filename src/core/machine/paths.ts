import { posix } from "node:path";
import type { FoundPath } from "../../protocol/operations/editor.ts";
import { type Runner, runScript } from "../support/programs.ts";

const TIMEOUT_MS = 5000;

/** Prints the home folder, and then a letter for each path. */
const SCRIPT = `printf '%s\\0' "$HOME"
for path do
  case $path in '~' | '~/'*) path=$HOME\${path#'~'};; esac
  if [ -f "$path" ]; then printf f; elif [ -d "$path" ]; then printf d; else printf n; fi
done`;

const KINDS: Record<string, FoundPath["kind"]> = { f: "file", d: "folder" };

export const isRelative = (path: string): boolean => !/^(\/|~\/|~$)/.test(path);

/** Each as an absolute path, if it is a regular file or a folder. Without `folder`, a relative one is nothing. */
export async function findPaths(
  machine: Runner,
  paths: string[],
  folder: string | null,
): Promise<(FoundPath | null)[]> {
  const asked = paths.map((path) => (isRelative(path) ? (folder ? posix.join(folder, path) : "") : path));
  const [home = "", letters = ""] = (await runScript(machine, SCRIPT, asked, TIMEOUT_MS)).split("\0");
  return asked.map((given, index) => {
    const kind = KINDS[letters.charAt(index)];
    const path = given.replace(/^~/, () => home);
    // After a symbolic link, `..` leads elsewhere than it seems to.
    const plain = path.split("/").includes("..") ? path : posix.resolve(path);
    return kind && path.startsWith("/") ? { path: plain, kind } : null;
  });
}
