import { readFileSync, statSync } from "node:fs";

/** Looks at the same few small files again and again, and reads only those that changed. */
export class FileReader {
  #known = new Map<string, { version: number; text: string | null }>();

  read(paths: string[]): { texts: Map<string, string | null>; changed: Set<string> } {
    const known = new Map<string, { version: number; text: string | null }>();
    const changed = new Set<string>();
    for (const path of paths) {
      let file = this.#known.get(path);
      try {
        const version = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
        // File times move in steps of a few milliseconds, so a very recent one may hide a second write.
        if (file?.version !== version) {
          file = {
            version: Date.now() - version < 20 ? -1 : version,
            text: version ? readFileSync(path, "utf8") : null,
          };
          changed.add(path);
        }
      } catch {
        file = { version: -1, text: null };
      }
      known.set(path, file);
    }
    this.#known = known;
    return { texts: new Map([...known].map(([path, { text }]) => [path, text])), changed };
  }
}
