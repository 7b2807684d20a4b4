import { existsSync, readFileSync, renameSync, rmSync, unwatchFile, watchFile, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../support/ids.ts";
import type { Profile } from "./profile.ts";

const FILE = "browser-secret";
/** The secret in this file was a cookie, which browsers have sent to every port of the host. */
const EXPOSED_FILE = "link-secret";
const SECRET_BYTES = 24;

/** The secret in the browser edition's link. It outlasts a restart, so that open pages reconnect. */
export class LinkSecret {
  readonly #path: string;
  readonly #exposedPath: string;

  constructor({ folder }: Profile) {
    this.#path = join(folder, FILE);
    this.#exposedPath = join(folder, EXPOSED_FILE);
  }

  /** Makes one if there is none, or if the file holds anything else. */
  read(): string {
    const text = existsSync(this.#path) ? readFileSync(this.#path, "utf8").trim() : "";
    return new RegExp(`^[0-9a-f]{${2 * SECRET_BYTES}}$`).test(text) ? text : this.rotate();
  }

  rotate(): string {
    const secret = newId(SECRET_BYTES);
    const draft = `${this.#path}.${process.pid}`;
    writeFileSync(draft, `${secret}\n`, { mode: 0o600 });
    renameSync(draft, this.#path);
    rmSync(this.#exposedPath, { force: true });
    return secret;
  }

  /** Returns a function that stops watching. */
  watch(mayHaveChanged: () => void): () => void {
    watchFile(this.#path, { interval: 500 }, mayHaveChanged);
    return () => unwatchFile(this.#path, mayHaveChanged);
  }
}
