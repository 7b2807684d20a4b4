import type { ChildProcessWithoutNullStreams, SpawnOptionsWithoutStdio } from "node:child_process";
import { spawn } from "node:child_process";

/** Throws if there is no descriptor left for its pipes. Any other failure is the child's `error` event. */
export function spawnSsh(
  [program = "", ...args]: string[],
  options: SpawnOptionsWithoutStdio,
): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { ...options, cwd: "/" }).on("error", () => {});
  if (!child.stdin) throw new Error("ssh could not run: too many files are open (EMFILE).");
  child.stdin.on("error", () => {});
  return child;
}
