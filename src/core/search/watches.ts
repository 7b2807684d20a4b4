import { type FSWatcher, watch } from "node:fs";

/** The system limits them for all of a user's programs together. */
const MOST_WATCHES = 4000;

/** Watches directories, as far as the system allows. */
export class Watches {
  readonly #watchers = new Map<string, FSWatcher>();

  /** In place of any earlier watch under that key, whose directory may have been replaced. False if it is not watched. */
  add(key: string, path: string, changed: (name: string | null) => void): boolean {
    const earlier = this.#watchers.get(key);
    this.#watchers.delete(key);
    try {
      if (this.#watchers.size >= MOST_WATCHES) return false;
      const watcher = watch(path, { persistent: false }, (_event, name) => changed(name));
      this.#watchers.set(
        key,
        watcher.on("error", () => changed(null)),
      );
      return true;
    } catch {
      return false;
    } finally {
      earlier?.close();
    }
  }

  remove(key: string): void {
    this.#watchers.get(key)?.close();
    this.#watchers.delete(key);
  }

  close(): void {
    for (const key of this.#watchers.keys()) this.remove(key);
  }
}
