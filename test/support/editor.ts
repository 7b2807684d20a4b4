import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** A stand-in for an editor, at a path below the sandbox's root. Returns what gives the arguments of each run. */
export function installEditor(box: Sandbox, path = "bin/code"): () => string[][] {
  const log = join(box.root, `${path.replaceAll("/", "-")}.runs`);
  box.write(path, `#!/bin/sh\nprintf '%s\\n' "$(printf '%s\\t' "$@")" >> '${log}'\n`, 0o755);
  const lines = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  return () => lines().map((line) => line.split("\t").slice(0, -1));
}
