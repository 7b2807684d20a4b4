import { formatDuration } from "../../protocol/format.ts";
import { pollUntil } from "../support/clock.ts";
import { quote, type Runner, runScript } from "../support/programs.ts";
import { askLoginShell } from "./login-shell.ts";

type LongCommand = { command: string; folder: string; variables: Record<string, string>; limitMs: number };

/** It leads a process group, and ends that itself, with whatever the command has left running. */
const ATTEND = `notes=$1 seconds=$2; shift 2
(sleep "$seconds"; echo late >"$notes/status"; kill -KILL -$$) &
env "$@" >"$notes/output" 2>&1; echo $? >"$notes/status"; kill -KILL -$$`;

/** A Mac has no `setsid`, and its `sh` makes groups without a terminal. */
const DETACH = `unset TMUX MOORAGE_PROBE MOORAGE_ASK MOORAGE_AGAIN
if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
nohup "$@" </dev/null >/dev/null 2>&1 &`;

/** A link may be down for a while. */
const GRACE_MS = 30_000;

/**
 * Runs a line of `sh` with the variables of the user's login shell. It is only looked in on, so it holds none of an SSH
 * machine's few channels. Throws with its last lines unless it succeeds.
 */
export async function runLong(
  machine: Runner,
  { command, folder, variables, limitMs }: LongCommand,
): Promise<void> {
  const notes = (await runScript(machine, "mktemp -d")).trim();
  const given = [...Object.entries(variables).map((pair) => pair.join("=")), "/bin/sh", "-c", command];
  const words = ["/bin/sh", "-c", ATTEND, "sh", notes, String(Math.ceil(limitMs / 1000)), ...given];
  const look = () => runScript(machine, 'cat "$1/status" 2>/dev/null || :', [notes]).catch(() => "");
  try {
    await askLoginShell(machine, `cd -- ${quote(folder)} || exit; set -- ${quote(...words)}\n${DETACH}`);
    await pollUntil(async () => (await look()) !== "", limitMs + GRACE_MS, 1000);
    const status = (await look()).trim();
    if (status === "0") return;
    const output = await runScript(machine, 'tail -n 10 "$1/output" | tail -c 2000', [notes]);
    const how = Number(status)
      ? `exited with status ${status}`
      : `was not done within ${formatDuration(limitMs)}`;
    throw new Error(`It ${how}.${output.trim() && ` Its last lines:\n${output.trimEnd()}`}`);
  } finally {
    await runScript(machine, 'rm -rf "$1"', [notes]).catch(() => {});
  }
}
