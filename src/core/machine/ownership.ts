import { type Runner, runScript } from "../support/programs.ts";

const SCRIPT = `
if [ -d /proc/self ]; then
  for pid; do
    [ -O /proc/$pid ] || continue
    if [ -e /proc/$pid/ns/mnt ] && ! [ /proc/$pid/ns/mnt -ef /proc/self/ns/mnt ]; then echo "$pid apart"; else echo $pid; fi
  done
else ps -U "$(id -u)" -o pid= || exit; fi
own=$({ getent passwd "$(id -u)" || id -P; } 2>/dev/null | awk -F: '{ print $(NF - 1) }')
[ -z "$own" ] || [ "$HOME" -ef "$own" ] || printf 'home %s' "$HOME"`;

export type Ownership = {
  /** Those that run as this user. */
  own: Set<number>;
  /** Those of them that see other files than we do, as in a container. */
  apart: Set<number>;
  /** Our `HOME`, if that is not the account's own. */
  privateHome: string | null;
};

export async function readOwnership(machine: Runner, pids: number[]): Promise<Ownership> {
  const [list = "", privateHome = null] = (await runScript(machine, SCRIPT, pids.map(String))).split(
    /^home /m,
  );
  const pidsBy = (pattern: RegExp) => new Set(list.match(pattern)?.map(Number));
  return { own: pidsBy(/\d+/g), apart: pidsBy(/\d+(?= apart)/g), privateHome };
}
