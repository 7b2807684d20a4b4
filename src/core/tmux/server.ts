import type { Socket } from "../../protocol/names.ts";
import { newId } from "../support/ids.ts";
import { quote } from "../support/programs.ts";
import { type TmuxCommand, tmuxArgv } from "./command.ts";
import { FORGET_THE_CALLER } from "./environment.ts";
import { AS_LAUNCHD_JOB, NO_LAUNCHD_JOB } from "./launchd-job.ts";
import { OWN_SERVER } from "./options.ts";
import { ENTER_SCOPE } from "./scope.ts";

/** Electron leaves its sockets and shared memory open in a child, and `sh` cannot close a descriptor above 9. */
const CLOSE_INHERITED = `for fd in /proc/self/fd/*; do fd=\${fd##*/}; [ "$fd" -le 2 ] || eval "exec $fd>&-"; done; exec "$@"`;

/** The system's service manager is asked for a place first, and it may be busy. */
export const SERVER_START_TIMEOUT_MS = 30_000;

const WAITING = "@moorage-waiting";

/** A server keeps the arguments that started it for all to see, so it starts without a session, and waits for one. */
const WAIT_EMPTY: TmuxCommand[] = [
  ["set-option", "-s", "exit-empty", "off"],
  ["set-option", "-g", WAITING, "1"],
];

/** Ends that wait, and leaves another program's server as it is. */
export const EXIT_WHEN_EMPTY: TmuxCommand = [
  ...["if-shell", "-F", `#{${WAITING}}`],
  `set-option -s exit-empty on ; set-option -gu ${WAITING}`,
];

/**
 * The script for `sh -s` that starts a server. tmux hangs when its descriptors
 * run out, and Electron raises its own priority where it may, which every pane would inherit.
 * `hasCallers`: the variables are those of whoever asked, and not those of a login over SSH.
 */
export function startServerScript(socket: Socket, inOwnScope: boolean, hasCallers: boolean): string {
  return `
ulimit -S -n 10240 2>/dev/null || ulimit -S -n "$(ulimit -H -n)" 2>/dev/null
[ "$(nice 2>/dev/null || echo 0)" -ge 0 ] || renice 0 -p $$ >/dev/null 2>&1
${inOwnScope ? `${ENTER_SCOPE}\n(enter_scope moorage-tmux-${newId(4)}.scope)` : ""}
set -- ${quote(...tmuxArgv(socket, [["start-server"], ...WAIT_EMPTY, ...OWN_SERVER]))}
${hasCallers ? FORGET_THE_CALLER : ""}
${AS_LAUNCHD_JOB}
as_launchd_job "$@"; status=$?; [ $status = ${NO_LAUNCHD_JOB} ] || exit $status
[ -d /proc/self/fd ] && command -v bash >/dev/null && set -- bash -pc ${quote(CLOSE_INHERITED)} bash "$@"
exec "$@" </dev/null
`;
}
