import { z } from "zod";
import { type Runner, runScript } from "../support/programs.ts";

/** What the system's own tools say. Nothing here shares a parser with the readers that it is compared with. */

/** Defines `folders [PID...]`, which prints a line "PID FOLDER" for each process whose current folder can be told. */
const FOLDERS = `folders() {
  if [ -d /proc/self/cwd ]; then
    [ $# -gt 0 ] || set -- '[0-9]*'
    (cd /proc; QUOTING_STYLE=literal LC_ALL=C ls -ld $(printf '%s/cwd ' "$@") 2>/dev/null) | sed -n 's|.* \\([0-9][0-9]*\\)/cwd -> |\\1 |p'
  else
    command -v lsof >/dev/null || { echo "lsof is missing" >&2; return 1; }
    if [ $# -gt 0 ]; then set -- -p "$(echo "$@" | tr ' ' ,)"; else set -- -u "$(id -u)"; fi
    lsof -nPw -a -d cwd -F pn "$@" | LC_ALL=C awk '/^p/ { pid = substr($0, 2) } /^n/ { print pid, substr($0, 2) }'
  fi
}`;

/** Defines `residents FOLDER`, which prints the pids of the processes that work in that folder or below it. */
export const RESIDENTS = `${FOLDERS}
residents() {
  folders | LC_ALL=C awk -v root="$1/" -v self=$$ '
    $1 == self { works = 1 } index($2 "/", root) == 1 { print $1 }
    END { if (!works) { print "The folders of processes cannot be told." | "cat >&2"; exit 1 } }'
}`;

/** A pid that is missing is gone, or is another user's. */
export async function foldersOf(machine: Runner, pids: number[]): Promise<Map<number, string>> {
  const output = await runScript(machine, `${FOLDERS}\nfolders "$@"`, pids.map(String));
  return new Map([...output.matchAll(/^(\d+) (.*)$/gm)].map(([, pid, folder = ""]) => [Number(pid), folder]));
}

const Figure = z.string().regex(/^\d+$/).transform(Number);

async function ask<Shape extends z.ZodType>(machine: Runner, script: string, pids: number[], shape: Shape) {
  const output = await runScript(machine, `export LC_ALL=C\n${script}`, pids.map(String));
  const lines = output.split("\n").flatMap((line) => (line.trim() ? [line.trim().split(/\s+/)] : []));
  const parsed = shape.safeParse(lines);
  if (!parsed.success) throw new Error("The system's own tool gave no answer that could be understood.");
  return parsed.data;
}

/** A small Linux may have no `ps`, or one that cannot choose processes. */
const HAS_PS = "ps -o pid= -p $$ >/dev/null 2>&1";

const STATES = `if ${HAS_PS}; then ps -o pid= -o ppid= -o stat= -p "$(echo $$ "$@" | tr ' ' ,)"; else
  for pid in $$ "$@"; do
    grep -s . /proc/$pid/status | awk -v pid=$pid '/^State:/ { state = $2 } /^PPid:/ { print pid, $2, state }'
  done
fi`;

export type Seen = { parentPid: number; stopped: boolean };

/** Those that run. The asking shell is always among the answers, so an empty one never means "all gone". */
export async function statesOf(machine: Runner, pids: number[]): Promise<Map<number, Seen>> {
  const rows = await ask(machine, STATES, pids, z.array(z.tuple([Figure, Figure, z.string()])).min(1));
  return new Map(
    rows
      .filter(([pid, , state]) => pids.includes(pid) && !state.startsWith("Z"))
      .map(([pid, parentPid, state]) => [pid, { parentPid, stopped: state.startsWith("T") }]),
  );
}

const PROCESS_MEMORY = `if [ "$(uname -s)" = Darwin ]; then
  top -l 1 -pid "$1" -stats pid,mem |
    awk -v pid="$1" '$1 + 0 == pid { unit = $2; gsub(/[^A-Z]/, "", unit); printf "top %.0f\\n", $2 * 1024 ^ index("KMG", unit) }'
elif ${HAS_PS}; then ps -o rss= -p "$1" | awk '{ printf "ps %.0f\\n", $1 * 1024 }'
else awk '/^VmRSS:/ { printf "/proc %.0f\\n", $2 * 1024 }' "/proc/$1/status"; fi`;

export async function memoryOf(machine: Runner, pid: number): Promise<{ tool: string; bytes: number }> {
  const [[tool, bytes]] = await ask(machine, PROCESS_MEMORY, [pid], z.tuple([z.tuple([z.string(), Figure])]));
  return { tool, bytes };
}

/** The first line has the machine's figures, and each further one a limit of a cgroup that the asker is in. */
const MACHINE_MEMORY = `if [ "$(uname -s)" = Darwin ]; then
  vm_stat | awk -v total="$(sysctl -n hw.memsize)" '
    match($0, /[0-9]+ bytes/) { size = substr($0, RSTART) + 0 }
    /^(Anonymous pages|Pages wired down|Pages occupied by compressor):/ { used += $NF }
    /^Pages purgeable:/ { used -= $NF }
    END { printf "vm_stat %s %.0f\\n", total, total - used * size }'
  exit
fi
free -b 2>/dev/null | awk '/available/ { has = 1 } has && /^Mem:/ { print "free", $2, $7; found = 1 } END { exit !found }' ||
  awk '/^MemTotal:/ { total = $2 } /^MemAvailable:/ { printf "/proc %.0f %.0f\\n", total * 1024, $2 * 1024 }' /proc/meminfo
sed -n -e 's|^0::||p' -e 's|^[0-9]*:memory:|/memory|p' /proc/self/cgroup 2>/dev/null | while read -r path; do
  while :; do
    (cd "/sys/fs/cgroup$path" && cat memory.max memory.high memory.limit_in_bytes) 2>/dev/null | grep '^[0-9]'
    [ -n "$path" ] || break
    path=\${path%/*}
  done
done`;

export async function machineMemoryOf(machine: Runner) {
  const shape = z.tuple([z.tuple([z.string(), Figure, Figure])], z.tuple([Figure]));
  const [[tool, totalBytes, availableBytes], ...limits] = await ask(machine, MACHINE_MEMORY, [], shape);
  return { tool, totalBytes, availableBytes, limits: limits.flat() };
}
