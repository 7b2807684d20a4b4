import { watch } from "node:fs";
import { dirname, join } from "node:path";
import { groupBy } from "../../protocol/collections.ts";

/** Through their folders, since a file may be replaced, or not be there yet. Returns what stops it. */
export function watchFiles(paths: string[], changed: (path: string) => void): () => void {
  const watchers = [...groupBy(paths, dirname)].flatMap(([folder, inFolder]) => {
    const wanted = new Set(inFolder.map((path) => join(path)));
    try {
      return watch(folder, { persistent: false }, (_event, name) => {
        if (name && wanted.has(join(folder, name))) changed(join(folder, name));
      }).on("error", () => {});
    } catch {
      // The folder is missing, or the system allows no more watches. The output that goes with a change still tells.
      return [];
    }
  });
  return () => {
    for (const watcher of watchers) watcher.close();
  };
}
