import { type Runner, runScript } from "../support/programs.ts";

const SCRIPT = `[ -e /proc/self/cmdline ] || exit 0
wc -c <"/proc/$1/cmdline"; cd "/proc/$1/cwd"; PATH=$3; command -v "$2"; exit 0`;

/**
 * How many bytes of arguments a Node script had before it set its title, each with its closing byte. The script is the
 * one that this name leads to on that `PATH`. Null where the system does not tell.
 */
export async function hiddenArgumentBytes(machine: Runner, pid: number, name: string, path: string) {
  const [total, script = ""] = (await runScript(machine, SCRIPT, [String(pid), name, path], 5000)).split(
    "\n",
  );
  return total ? Number(total) - Buffer.byteLength(`node\0${script}\0`) : null;
}
