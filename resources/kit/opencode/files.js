// Our small files beside OpenCode's database, which only OpenCode itself can read.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";

const FOLDER = `${process.env.XDG_DATA_HOME || `${homedir()}/.local/share`}/opencode/moorage`;

export function write(name, text) {
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  writeFileSync(`${FOLDER}/${name}.new`, text, { mode: 0o600 });
  renameSync(`${FOLDER}/${name}.new`, `${FOLDER}/${name}`);
}

export function readJson(name) {
  try {
    return JSON.parse(readFileSync(`${FOLDER}/${name}`, "utf8"));
  } catch {
    return null;
  }
}

export function forget(id) {
  for (const name of [`${id}.jsonl`, `${id}.summary.json`]) rmSync(`${FOLDER}/${name}`, { force: true });
}
