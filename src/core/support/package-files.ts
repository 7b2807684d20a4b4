import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export const nodeRequire = createRequire(import.meta.url);

/** A path inside the installed package, whether this code runs from source or from a bundle. */
export const packageFile = (...parts: string[]): string =>
  join(dirname(nodeRequire.resolve("#root/package.json")), ...parts);
