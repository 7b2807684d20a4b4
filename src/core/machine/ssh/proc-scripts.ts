import { randomBytes } from "node:crypto";
import { SOCKETS } from "../../../protocol/places.ts";
import { quote } from "../../support/programs.ts";
import { RUN_VARIABLE } from "../../tmux/stamp.ts";
import { CGROUP_ROOT, CGROUP_VERSIONS, MEMORY_FILES } from "../linux/memory.ts";
import { SEVENTEENTH_CPU } from "../linux/parse.ts";
import { JOB_VARIABLES, MARKER_VARIABLES } from "../markers.ts";
import { commandPattern } from "../relevance.ts";
import type { SnapshotRequest } from "../snapshot.ts";

/**
 * POSIX scripts that read another machine's `/proc`. They print lines of `PID/FILE:TEXT`. The shell's own
 * pid goes last into every read: tools skip what they cannot open, so only its line shows that they ran.
 */

/** Leads to `/proc`, by a spelling that no process could have put into its arguments beforehand. */
export const oddRoot = (): string =>
  `${[...randomBytes(24)].map((byte) => (byte & 1 ? "/" : "/.")).join("")}/proc/`;

/** One entry a line. A newline within one becomes \001, as do those around the headings that `head` prints. */
const VARIABLES_AWK = `
/==> / {
  count = split($0, parts, "\\001")
  for (i = 1; i <= count; i++) if (index(parts[i], "==> " root) == 1) {
    pid = substr(parts[i], length(root) + 5) + 0
    if (pid == self) print pid "/environ:"
    $0 = substr($0, index($0, parts[i]) + length(parts[i]) + 1)
  }
}
$0 ~ wanted { print pid "/environ:" $0 }`;

export const toolsIn = (root: string): string => `
cd /proc || exit; export LC_ALL=C; unset QUOTING_STYLE GREP_OPTIONS
paths() { format=$1; shift; printf "$format\\n" "$@" $$; }
lines() { file=$1 pattern=$2; shift 2; paths "%s/$file" "$@" | xargs grep -s -a -H -E -e "$pattern"; }
whole() { file=$1; shift; paths "${root}%s/$file" "$@" | xargs head -v -c 4000000 2>/dev/null; }
variables() {
  wanted="^($1)="; shift
  whole environ "$@" | tr '\\n\\000' '\\001\\n' | grep -a -E -e "==> |$wanted" |
    awk -v root=${root} -v self=$$ -v wanted="$wanted" ${quote(VARIABLES_AWK)}
}
descriptors() { pattern=$1; shift; paths %s/fd/ "$@" | xargs ls -ln 2>/dev/null | grep -a -E -e "^[0-9]+/fd/:\\$|$pattern"; }
read -r boot <sys/kernel/random/boot_id || exit
echo "0/self:$$ $boot"`;

/**
 * Keeps at least what `selectRelevant` would, so that only those are measured and sent. It prints the pids
 * to measure, those of them that share memory with a fork, all that are kept, and then the lines of those.
 */
const SELECT_AWK = `
function reach(pid) { if (pid in parent && !(pid in measured)) { measured[pid] = 1; queue[++queued] = pid } }
function reachAll(list,  count, pids, i) { count = split(list, pids, " "); for (i = 1; i <= count; i++) reach(pids[i]) }
function keep(pid) { if (pid in parent && !(pid in measured) && !(pid in kept)) { kept[pid] = 1; queue[++queued] = pid } }
{ pid = substr($0, 1, index($0, "/") - 1); text[pid] = text[pid] $0 "\\n" }
/^[0-9]+\\/stat:/ {
  if ($2 ~ /^\\(tmux/) tmux[pid] = 1
  line = $0; sub(/.*\\) /, "", line)
  if (split(line, field, " ") < 20) next
  parent[pid] = field[2]; leader[pid] = field[4]; terminal[pid] = field[5]; stack[pid] = "at" field[26]; holders[stack[pid]]++
  children[field[2]] = children[field[2]] " " pid; fellows[field[4]] = fellows[field[4]] " " pid
  next
}
/^[0-9]+\\/environ:TMUX=/ {
  server[pid] = $0; sub(/,[^,]*$/, "", server[pid]); sub(/.*,/, "", server[pid])
  if ($0 ~ /\\/(${SOCKETS.join("|")}),[0-9]+,-?[0-9]+$/) lead[pid] = 1; else elsewhere[pid] = 1
}
/^[0-9]+\\/environ:${RUN_VARIABLE}=/ { marked[pid] = 1 }
/^[0-9]+\\/fd\\/0:/ { if (!terminal[pid]) lead[pid] = 1 }
/^[0-9]+\\/environ:(${JOB_VARIABLES.join("|")})=/ { if (jobs) lead[pid] = 1 }
/^[0-9]+\\/known:/ { lead[pid] = 1 }
END {
  for (pid in elsewhere) if (pid in parent && parent[pid] == server[pid]) delete tmux[server[pid]]
  for (pid in tmux) if (leader[pid] == pid) reach(pid)
  for (pid in marked) if (!(pid in elsewhere)) reach(pid)
  for (pid in lead) reach(pid)
  for (at = 1; at <= queued; at++) {
    pid = queue[at]; reachAll(children[pid])
    if (leader[pid] > 0 && (leader[pid] == pid || !(leader[pid] in parent))) { reachAll(fellows[leader[pid]]); fellows[leader[pid]] = "" }
    }
  for (at = 1; at <= queued; at++) printf "%s ", queue[at]; print ""
  for (at = 1; at <= queued; at++) if (holders[stack[queue[at]]] > 1) printf "%s ", queue[at]; print ""
  keep(self)
  for (at = 1; at <= queued; at++) { pid = queue[at]; keep(parent[pid]); keep(leader[pid]); keep(server[pid]) }
  for (at = 1; at <= queued; at++) printf "%s ", queue[at]; print ""
  for (at = 1; at <= queued; at++) printf "%s", text[queue[at]]
}`;

/** Terminals are told apart by device and inode, since every container numbers its own from zero. */
const INPUTS = `paths %s/fd/0 $all | xargs ls -ln 2>/dev/null | sed -n 's|.* \\([0-9]*/fd/0\\) -> /dev/pts/[0-9]*$|\\1|p' | xargs stat -L -c '%n:%d.%i' 2>/dev/null`;

const PORTS = `[ ! -r net/tcp ] || {
  echo 0/tcp:; cat net/tcp net/tcp6 2>/dev/null | grep ' 0A ' | sed 's|^|0/tcp:|'; descriptors ' socket:' $measure
}`;

const WIDEN_ROLLUPS = `if [ -e ${SEVENTEENTH_CPU} ]; then rollups=$measure
else rollups="$rollups $(printf '%s\\n' "$status" | sed -n 's|/status:RssShmem:.*[1-9].*||p')"; fi`;

/** Runs both at once, and prints one's output after the other's. */
const beside = (first: string, second: string) =>
  `{ {\n${second}\n} </dev/null | { {\n${first}\n} </dev/null; cat; }; }`;

const findAgents = (names: string[]) =>
  `paths %s/cmdline $all | xargs grep -s -l -a -E -e ${quote(commandPattern(names))} | sed 's|/.*|/known:|'`;

export function tableScript(root: string, { memory, ports, agents, knownPids }: SnapshotRequest): string {
  const outline = beside(
    `lines stat '' $all; printf '%s/known:\\n' 0 ${knownPids.join(" ")}\n${agents ? findAgents(agents) : ""}`,
    beside(`variables '${MARKER_VARIABLES.join("|")}' $all`, INPUTS),
  );
  const usage = `status=$(lines status '^(State|VmRSS|RssAnon|RssShmem|VmPTE|VmSwap):' $measure); printf '%s\\n' "$status"
${memory === "exact" ? WIDEN_ROLLUPS : ""}
lines smaps_rollup '^(Pss_Anon|Pss_Shmem|SwapPss):' $rollups`;
  return `${toolsIn(root)}
read -r uptime rest <uptime; echo "0/clock:$(date +%s) $uptime"
stat -c '0/pts:%d.%i %n' /dev/pts/* 2>/dev/null
all=$(echo [0-9]*)
${outline} | awk -v self=$$ -v jobs=${agents ? 1 : 0} ${quote(SELECT_AWK)} | {
  read -r measure && read -r rollups && read -r kept && cat || exit
  ${beside(usage, ports ? PORTS : ":")}
  echo; whole cmdline $kept
  exit 0
}`;
}

const CGROUP_NAMES = new Set(Object.values(CGROUP_VERSIONS).flatMap(({ files }) => Object.values(files)));

/** Prints `PATH:TEXT`, for every level of the shell's cgroup too. */
export const MEMORY_SCRIPT = `
set -- /proc/self/cgroup ${MEMORY_FILES.map((file) => `/proc/${file}`).join(" ")}
while IFS=: read -r id controllers path; do
  case ,$controllers, in ,,) root=${CGROUP_ROOT};; *,memory,*) root=${CGROUP_ROOT}${CGROUP_VERSIONS.v1.mount};; *) continue;; esac
  path=\${path%/}
  while :; do
    for file in ${[...CGROUP_NAMES].join(" ")}; do [ ! -r "$root$path/$file" ] || set -- "$@" "$root$path/$file"; done
    case $path in */*) path=\${path%/*};; *) break;; esac
  done
done </proc/self/cgroup
grep -s -H '' "$@"; exit 0`;

/** With builtins alone, so that nothing comes between the check and the signal. */
export const SAME_PROCESS = `
read -r boot </proc/sys/kernel/random/boot_id || exit
same() {
  [ "$2" = "$boot" ] && [ -e /proc/$1 ] || return 1
  stat=; { while IFS= read -r line; do stat=$stat$line; done; } 2>/dev/null </proc/$1/stat
  [ -n "$stat" ] || { [ -e /proc/$1/stat ] && return 2; return 1; }
  set -- "$3" \${stat##*") "}
  [ "\${21}" = "$1" ] && { [ "$2" != Z ] && [ "$2" != X ] || [ "\${19}" -gt 1 ]; }
}`;
