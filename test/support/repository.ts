import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Runs a line of `sh` in a folder, as the sandbox's user, and gives its output. */
export const shellIn = (box: Sandbox, folder: string) => (line: string) =>
  execFileSync("/bin/sh", ["-ec", line], {
    cwd: folder,
    env: box.env,
    encoding: "utf8",
    stdio: "pipe",
  }).trimEnd();

export function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A repository in the home folder, with one commit of those files on `main`. */
export function makeRepository(
  box: Sandbox,
  files: Record<string, string> = { "a.txt": "one\ntwo\n" },
  name = "shop",
) {
  const folder = join(box.home, name);
  writeFiles(folder, files);
  const sh = shellIn(box, folder);
  sh(`git config --global user.name test; git config --global user.email test@localhost
    git init -q -b main; git add -A; git commit -qm first`);
  return { folder, sh };
}
