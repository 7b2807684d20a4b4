import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Profile } from "./profile.ts";

const pathIn = ({ folder }: Profile) => join(folder, "browser-port");

/** The port that the browser edition last chose for itself. A browser keeps its key, and its pages, by port. */
export function lastServedPort(profile: Profile): number | null {
  try {
    const port = Number(readFileSync(pathIn(profile), "utf8"));
    return Number.isInteger(port) && port > 0 && port <= 65_535 ? port : null;
  } catch {
    return null;
  }
}

export function keepServedPort(profile: Profile, port: number): void {
  try {
    writeFileSync(pathIn(profile), `${port}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not keep the page from being served.
  }
}
