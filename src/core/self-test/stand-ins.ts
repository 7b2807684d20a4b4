/**
 * The programs that a self-test runs, as files of its private folder. They are POSIX shell, since a machine
 * need not have Node. Each ends by itself once the file `running` is gone, so clearing up signals nothing.
 */

export const HELD_BYTES = 128 * 1024 * 1024;

const SHELL = 'root=${0%/*}; linger() { while [ -e "$root/running" ]; do sleep 1; done; }';

/** `dd` fills its buffer, and then cannot get rid of it. The first byte through the pipe shows that it is full. */
const HOLD = `${SHELL}
/bin/sh -c 'echo $$ >"$1/hold.pid"; exec dd if=/dev/zero bs=${HELD_BYTES} count=1' sh "$root" |
  { dd bs=1 count=1 >/dev/null 2>&1; mv "$root/hold.pid" "$root/held"; linger; }
`;

const LISTEN = `use Socket; my $root = shift;
socket(S, PF_INET, SOCK_STREAM, 0) && bind(S, sockaddr_in(0, INADDR_LOOPBACK)) && listen(S, 1) or die $!;
open(F, ">", "$root/port") or die $!; print F ((sockaddr_in(getsockname(S)))[0], "\\n"); close F;
sleep 1 while -e "$root/running";
`;

/** Only SIGKILL ends it. Its name comes through the environment, so that all jobs have one command line. */
const JOB = `${SHELL}
trap '' HUP TERM; echo $$ >"$root/job.$NAME"; linger
`;

/** Starts a job by a double fork, and another in a process session of its own where `setsid` exists. */
const ESCAPE = `${SHELL}
(NAME=$1 nohup /bin/sh "$root/job" </dev/null >/dev/null 2>&1 &)
if command -v setsid >/dev/null; then (NAME=$1.setsid setsid /bin/sh "$root/job" </dev/null >/dev/null 2>&1 &); fi
linger
`;

/**
 * Tells its turn and keeps its conversation as Claude Code does. It writes how it was started to `start`, and
 * each line that it reads to `heard.<pid>`, after the number of times that it has been continued.
 */
const AGENT = `${SHELL}
pid=\${FRONT_PID:-$$} id= previous= begun= continued=0
for word; do [ "$previous" != --resume ] || id=$word; previous=$word; done
[ -z "$id" ] || [ -f "$HOME/.claude/projects/self-test/$id.jsonl" ] || { echo "No conversation found."; exit 1; }
[ -n "$id" ] || id=$(printf '00000000-0000-4000-8000-%012d' $$)
transcript=$HOME/.claude/projects/self-test/$id.jsonl turns=0
[ ! -f "$transcript" ] || turns=$(($(wc -l <"$transcript")))
mkdir -p "$HOME/.claude/sessions" "\${transcript%/*}"
show() { printf '{"sessionId":"%s","status":"%s","promptedAt":%s}' $id $1 $turns >"$HOME/.claude/sessions/$pid.json"; }
trap 'continued=$((continued + 1)) interrupted=1' CONT
show idle
printf '%s\\000' $pid $id $turns "$(pwd -P)" "$@" >"$root/start.$$" && mv "$root/start.$$" "$root/start"
while [ -e "$root/running" ]; do
  interrupted= part=
  IFS= read -r part || { [ -n "$interrupted" ] || exit; begun=$begun$part; continue; }
  line=$begun$part begun=
  case $line in
    work) turns=$((turns + 1)); echo '{"type":"user"}' >>"$transcript"; show busy;;
    ask) show waiting;;
    finish) show idle;;
  esac
  printf '%s %s\\n' $continued "$line" >>"$root/heard.$pid"
  printf 'heard:%s\\n' "$line"
done
`;

/** macOS hides the environment of its own shells, which no real agent is. There, Node runs in front of the script. */
const AGENT_FRONT = `require("node:child_process").spawnSync("/bin/sh", [__dirname + "/agent", ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, FRONT_PID: String(process.pid) },
});
`;

export const STAND_INS = {
  hold: HOLD,
  listen: LISTEN,
  job: JOB,
  escape: ESCAPE,
  claude: AGENT,
  "claude.cjs": AGENT_FRONT,
  agent: AGENT,
};
