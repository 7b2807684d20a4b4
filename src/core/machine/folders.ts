import { posix } from "node:path";
import type { Machine } from "./machine.ts";

const TIMEOUT_MS = 5000;
const MAX_COMPLETIONS = 50;

const EXPAND_HOME = `case $1 in '~') set -- "$HOME";; '~/'*) set -- "$HOME/\${1#'~/'}";; esac`;

const inShell = (machine: Machine, script: string, argument: string) =>
  machine.run(["/bin/sh", "-c", `${EXPAND_HOME}\n${script}`, "moorage", argument], { timeoutMs: TIMEOUT_MS });

/** The folder's real path. tmux would silently start somewhere else if it were missing. */
export async function resolveFolder(machine: Machine, folder: string): Promise<string> {
  // Spaces around a typed or pasted path are part of it only if such a folder exists.
  for (const path of new Set([folder, folder.trim()])) {
    if (!/^(\/|~$|~\/)/.test(path)) continue;
    const { status, stdout } = await inShell(machine, 'cd -- "$1" && pwd -P', path);
    if (status === 0) return stdout.replace(/\n$/, "");
  }
  throw new Error(
    /^\s*[/~]/.test(folder)
      ? `The folder ${folder} does not exist on ${machine.label}, or cannot be entered.`
      : `The folder ${folder} must start with / or ~.`,
  );
}

/** Completions keep the start of the path as it was typed, `~` included. */
export async function completeFolder(machine: Machine, typed: string): Promise<string[]> {
  const path = typed.trimStart() === "~" ? "~/" : typed.trimStart();
  if (!/^(\/|~\/)/.test(path)) return [];
  const parent = path.slice(0, path.lastIndexOf("/") + 1);
  const start = path.slice(parent.length).toLowerCase();
  const pattern = start.startsWith(".") ? ".*/" : "*/";
  const script = `cd -- "$1" && for name in ${pattern}; do [ -d "$name" ] && printf '%s\\0' "\${name%/}"; done`;
  const names = (await inShell(machine, script, parent)).stdout.split("\0");
  return names
    .filter((name) => !["", ".", ".."].includes(name) && name.toLowerCase().startsWith(start))
    .slice(0, MAX_COMPLETIONS)
    .map((name) => parent + name);
}

export const folderHolds = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(posix.join(folder, "/"));
