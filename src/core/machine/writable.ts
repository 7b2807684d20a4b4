import { type Runner, tryScript } from "../support/programs.ts";

/**
 * Defines `moorage_writable FOLDER`, which fails with a sentence unless a file can be written there, or else in the
 * nearest folder above it that exists. `tee` names the cause, which a shell's own `echo` may not.
 */
export const WRITABLE = `moorage_writable() (
  folder=$1; while [ ! -e "$folder" ]; do folder=$(dirname "$folder"); done
  probe=$folder/.moorage-probe.$$
  error=$(echo | LC_ALL=C tee "$probe" 2>&1 >/dev/null); status=$?
  rm -f "$probe" 2>/dev/null
  [ $status != 0 ] || exit 0
  case $error in
    *"Read-only"*) echo "$folder is read-only.";;
    *"No space"*) echo "$folder is on a disk that is full.";;
    *[Qq]uota*) echo "$folder is over its disk quota.";;
    *) echo "$folder cannot be written to: \${error##*: }.";;
  esac >&2
  exit 1
)`;

/** For a script that tells why it failed in a sentence of its own. */
export async function runTelling(machine: Runner, script: string, args: string[] = []): Promise<string> {
  const { status, stdout, stderr } = await tryScript(machine, script, args, 5000);
  if (status !== 0) throw new Error(stderr.trim() || `A script exited with status ${status}.`);
  return stdout;
}

export const assertHomeWritable = (machine: Runner): Promise<unknown> =>
  runTelling(machine, `${WRITABLE}\nmoorage_writable "$HOME"`);
