import type { RunId } from "../../protocol/names.ts";
import { RUN_VARIABLE } from "../tmux/stamp.ts";
import type { Markers } from "./snapshot.ts";

export const MARKER_VARIABLES = [RUN_VARIABLE, "TMUX", "TMUX_PANE", "STY", "ZELLIJ", "TERM_PROGRAM"];

export function parseMarkers(variable: (name: string) => string | undefined): Markers | null {
  const run = (variable(RUN_VARIABLE) || null) as RunId | null;
  const [, socketPath, serverPid, session] = /^(.+),(\d+),(-?\d+)$/s.exec(variable("TMUX") ?? "") ?? [];
  if (!run && !socketPath) return null;
  return {
    run,
    tmux: socketPath
      ? {
          socketPath,
          serverPid: Number(serverPid),
          sessionId: `$${session}`,
          paneId: variable("TMUX_PANE") ?? null,
        }
      : null,
    nested: Boolean(variable("STY") || variable("ZELLIJ")) || (variable("TERM_PROGRAM") || "tmux") !== "tmux",
  };
}

export const pickVariables = (
  names: string[],
  variable: (name: string) => string | undefined,
): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (variable(name) ? [[name, variable(name) ?? ""]] : [])));
