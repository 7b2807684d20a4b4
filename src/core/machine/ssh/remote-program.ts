import { formatDuration } from "../../../protocol/format.ts";
import { quote, type RunOptions, type RunResult } from "../../support/programs.ts";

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
