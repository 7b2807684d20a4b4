import type { RunId } from "../../protocol/names.ts";
import { RUN_VARIABLE } from "../tmux/stamp.ts";
import type { Markers } from "./snapshot.ts";

/** In these, agents tell the commands that they run their own pid, or their conversation's id. */
export const JOB_VARIABLES = [
  ...["CLAUDE_PID", "CODEX_THREAD_ID", "OPENCODE_PID"],
  ...["COPILOT_AGENT_SESSION_ID", "QWEN_CODE_SESSION_ID", "PI_SESSION_ID"],
];

export const MARKER_VARIABLES = [
  ...[RUN_VARIABLE, "TMUX", "TMUX_PANE", "STY", "ZELLIJ", "TERM_PROGRAM"],
  ...JOB_VARIABLES,
];

export function parseJobMarks(variable: (name: string) => string | undefined): string[] | undefined {
  const marks = JOB_VARIABLES.flatMap((name) => variable(name) || []);
  return marks.length > 0 ? marks : undefined;
}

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
