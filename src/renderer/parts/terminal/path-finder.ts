import type { FoundPath } from "../../../protocol/operations/editor.ts";
import type { Target } from "./mentions.ts";
import type { Surface } from "./surface.ts";

/** So that the click which follows a hover need not ask again. */
const KEPT_MS = 2000;

/** Makes the function that gives the first target that exists on a terminal's machine, with its absolute path. */
export function createPathFinder({ scope, nodeId, terminal, isViewer }: Surface) {
  let last: { key: string; at: number; found: Promise<(FoundPath | null)[]> } | null = null;

  async function ask(paths: string[], cell?: number) {
    const at =
      cell === undefined ? undefined : { x: cell % terminal.cols, y: Math.floor(cell / terminal.cols) };
    const session = scope.supervisor.nodeOf(nodeId)?.session;
    const reply = session && (await scope.call("editor.findPaths", { session, paths, at }));
    // Nobody asked aloud, so what cannot be checked is simply no link.
    return reply?.ok ? reply.found : [];
  }

  return async <Each extends Target>(targets: Each[], cell?: number): Promise<(Each & FoundPath) | null> => {
    const paths = [...new Set(targets.map(({ path }) => path))];
    if (paths.length === 0 || isViewer) return null;
    const key = [cell, ...paths].join("\0");
    if (last?.key !== key || performance.now() - last.at > KEPT_MS)
      last = { key, at: performance.now(), found: ask(paths, cell) };
    const found = await last.found;
    const index = found.findIndex(Boolean);
    const [target, existing] = [targets.find(({ path }) => path === paths[index]), found[index]];
    return target && existing ? { ...target, ...existing } : null;
  };
}
