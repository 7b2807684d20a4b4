import { formatDuration } from "../../../protocol/format.ts";
import { quote, type RunOptions, type RunResult } from "../../support/programs.ts";

/** sshd gives a command a short `PATH`, which lacks the places where people install tmux themselves. */
const PRELUDE = [
  "PATH=$PATH:/usr/local/bin:/opt/homebrew/bin:/usr/sbin:/sbin:$HOME/.local/bin:$HOME/bin:/home/linuxbrew/.linuxbrew/bin:$HOME/.nix-profile/bin",
  `command -v tmux >/dev/null || PATH=$PATH$(TMUX=/dev/null,0,0 "$SHELL" -l -i -c env </dev/null 2>/dev/null | sed -n 's/^PATH=/:/p')`,
  "unset TMUX TMUX_PANE",
].join("; ");

/**
 * A command line that means the same to every login shell, fish and csh too: the script travels as octal
 * escapes. `marker` is printed first, so that whatever the login printed before it can be dropped.
 */
export function remoteCommand(marker: string, script: string): string {
  const escaped = Buffer.from(`${PRELUDE}; printf %s ${marker}; ${script}`)
    .toString("latin1")
    .replace(/[^\w /:=]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `exec /bin/sh -c 'eval "$(printf "${escaped}")"'`;
}

/**
 * Passes on only what follows the marker. The first call may be with an empty text. Where the marker can be
 * lost, `orFrom` is how the program's own output begins.
 */
export function afterMarker(
  marker: string,
  pass: (text: string) => void,
  orFrom?: string,
): (chunk: string) => void {
  let before: string | null = "";
  return (chunk) => {
    if (before === null) return pass(chunk);
    const text = before + chunk;
    const markerAt = text.indexOf(marker);
    const start = markerAt >= 0 ? markerAt + marker.length : orFrom ? text.indexOf(orFrom) : -1;
    before = start < 0 ? text.slice(-marker.length) : null;
    if (start >= 0) pass(text.slice(start));
  };
}

/** What a shell gives for a program that SIGKILL ended. */
const KILLED = 137;
const MISSING = "moorage: no such program";

/** Runs a program as `runProgram` does here. A Mac has no `timeout`, and is left to the call's own deadline. */
export function programScript(argv: string[], { timeoutMs, input }: RunOptions): string {
  return `set -- ${quote(...argv)}
command -v "$1" >/dev/null || { echo '${MISSING}' >&2; exit 127; }
! command -v timeout >/dev/null || set -- timeout -s KILL ${Math.ceil(timeoutMs / 1000)} "$@"
cd /; ${input === undefined ? 'exec "$@"' : `printf %s ${quote(input)} | "$@"`}`;
}

export function programResult(
  [program]: string[],
  { timeoutMs }: RunOptions,
  result: RunResult,
  label: string,
): RunResult {
  if (result.stderr.startsWith(MISSING))
    throw new Error(`${program} is not installed on ${label}, or is not on its PATH.`);
  if (result.status === KILLED)
    throw new Error(`${program} on ${label} did not answer within ${formatDuration(timeoutMs)}.`);
  return result;
}
