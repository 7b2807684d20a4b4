import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runOrExit, say } from "./prepare.js";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "moorage-tools");

/** Installs packages from conda-forge, once and apart from all others, and returns the path of a program. */
export function fromCondaForge(program, ...specs) {
  const spec = specs.join(" ");
  const prefix = join(CACHE, spec.replace(/[^\w.]+/g, "-"));
  const path = join(prefix, "bin", program);
  if (existsSync(path)) return path;
  if (spawnSync("micromamba", ["--version"]).error) {
    say(`${spec} comes from conda-forge, which needs micromamba: https://mamba.readthedocs.io`);
    process.exit(1);
  }
  say(`installing ${spec} in ${prefix}.`);
  runOrExit("micromamba", [
    "create",
    "-yq",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    ...specs,
  ]);
  return path;
}
