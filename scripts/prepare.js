// Shared by `npm start` and `npm test`, which run before anything is installed: Node's own modules only.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export const say = (sentence) => console.error(`moorage: ${sentence}`);

export function runOrExit(program, args) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit" });
  if (status === 0) return;
  if (error) say(`${program} could not run: ${error.message}`);
  process.exit(status ?? 1);
}

/** Installs again only when the lock file or the Node that native modules were built for has changed. */
export function install() {
  const stampFile = join(ROOT, "node_modules/.moorage-installed");
  const stamp = createHash("sha256")
    .update(readFileSync(join(ROOT, "package-lock.json")))
    .update(process.versions.modules)
    .digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  say("installing. On Node 20 this compiles SQLite, which takes a minute or two.");
  runOrExit("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"]);
  writeFileSync(stampFile, stamp);
}

export const build = () => runOrExit("npm", ["run", "--silent", "build"]);

/** Electron's package downloads the program when it is first asked for. Returns its path, or null. */
export function obtainElectron() {
  const { stdout } = spawnSync(process.execPath, ["-p", "require('electron')"], {
    cwd: ROOT,
    encoding: "utf8",
    timeout: 600_000,
  });
  const path = stdout?.trim().split("\n").at(-1);
  return path && existsSync(path) ? path : null;
}
