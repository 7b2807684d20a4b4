import type { FoundPath } from "../../../protocol/operations/editor.ts";
import type { Target } from "./mentions.ts";
import type { Surface } from "./surface.ts";

/** So that the click which follows a hover need not ask again. */
const KEPT_MS = 2000;

/** Makes the function that gives the first target that exists on a terminal's machine, with its absolute path. */
export function createPathFinder({ scope, nodeId }: Surface) {
  let last: { key: string; at: number; found: Promise<(FoundPath | null)[]> } | null = null;

  async function ask(paths: string[]) {
    const session = scope.supervisor.nodeOf(nodeId)?.session;
    const reply = session && (await scope.call("editor.findPaths", { session, paths }));
    // Nobody asked aloud, so what cannot be checked is simply no link.
    return reply?.ok ? reply.found : [];
  }

  return async <Each extends Target>(targets: Each[]): Promise<(Each & FoundPath) | null> => {
    const paths = [...new Set(targets.map(({ path }) => path))];
    if (paths.length === 0) return null;
    const key = paths.join("\0");
    if (last?.key !== key || performance.now() - last.at > KEPT_MS)
      last = { key, at: performance.now(), found: ask(paths) };
    const found = await last.found;
    const index = found.findIndex(Boolean);
    const [target, existing] = [targets.find(({ path }) => path === paths[index]), found[index]];
    return target && existing ? { ...target, ...existing } : null;
  };
}
