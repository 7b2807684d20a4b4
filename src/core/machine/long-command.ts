import { formatDuration } from "../../protocol/format.ts";
import { pollUntil } from "../support/clock.ts";
import { quote, type Runner, runScript } from "../support/programs.ts";
import { askLoginShell } from "./login-shell.ts";

type LongCommand = {
  /** As `env` takes them: variables, and then a command. */
  words: string[];
  folder: string;
  /** A folder for its status and output, by which a later call finds it again. */
  notes: string;
  limitMs: number;
};

/** It leads a process group, and ends that itself, with whatever the command has left running. */
const ATTEND = `notes=$1 seconds=$2; shift 2
(sleep "$seconds"; echo late >"$notes/status"; kill -KILL -$$) &
env "$@" >"$notes/output" 2>&1; echo $? >"$notes/status"; kill -KILL -$$`;

/** A Mac has no `setsid`, and its `sh` makes groups without a terminal. */
const DETACH = `unset TMUX MOORAGE_PROBE MOORAGE_ASK MOORAGE_AGAIN; notes=$1; shift
if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
mkdir -p "$notes" || exit
nohup "$@" </dev/null >/dev/null 2>&1 &
echo $! >"$notes/pid"`;

/** Past its limit, the pid is another's. */
const LOOK = `[ "$(find "$1/pid" -mmin "-$2" 2>/dev/null)" ] && kill -0 "$(cat "$1/pid")" 2>/dev/null && state=running || state=
[ -s "$1/status" ] && cat "$1/status" || echo "$state"`;

/**
 * Runs a command with the variables of the user's login shell, unless an earlier call has begun it. It is only looked in
 * on, so it holds none of an SSH machine's few channels, and outlives us. False if it is still at work after `patienceMs`.
 * Throws with its last lines if it fails.
 */
export async function runLong(
  machine: Runner,
  { words, folder, notes, limitMs }: LongCommand,
  patienceMs: number,
) {
  const look = async () =>
    (await runScript(machine, LOOK, [notes, String(Math.ceil(limitMs / 60_000) + 2)])).trim();
  if (!(await look())) {
    const attended = ["/bin/sh", "-c", ATTEND, "sh", notes, String(Math.ceil(limitMs / 1000)), ...words];
    await askLoginShell(
      machine,
      `cd -- ${quote(folder)} || exit; set -- ${quote(notes, ...attended)}\n${DETACH}`,
    );
  }
  // A link may be down for a while.
  await pollUntil(
    async () => (await look().catch(() => "running")) !== "running",
    Math.min(patienceMs, limitMs + 60_000),
    1000,
  );
  const status = await look();
  if (status === "running") return false;
  const output = await runScript(machine, 'tail -n 10 "$1/output" 2>/dev/null | tail -c 2000; rm -rf "$1"', [
    notes,
  ]);
  if (status === "0") return true;
  const how =
    { late: `was not done within ${formatDuration(limitMs)}`, "": "was killed" }[status] ??
    `exited with status ${status}`;
  throw new Error(`It ${how}.${output.trim() && ` Its last lines:\n${output.trimEnd()}`}`);
}
