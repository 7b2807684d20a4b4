import type { Socket } from "../../protocol/names.ts";
import { quote } from "../support/quote.ts";
import { type TmuxCommand, tmuxArgv } from "./command.ts";
import { OWN_SERVER } from "./options.ts";

/** Electron leaves its sockets and shared memory open in a child, and `sh` cannot close a descriptor above 9. */
const CLOSE_INHERITED = `for fd in /proc/self/fd/*; do fd=\${fd##*/}; [ "$fd" -le 2 ] || eval "exec $fd>&-"; done; exec "$@"`;

/**
 * The script for `sh -s` that starts a server and runs its first commands. In a scope of its own, the
 * server outlives the service or login that we run in. tmux hangs when its descriptors run out,
 * and Electron raises its own priority where it may, which every pane would inherit.
 * The words reach tmux through standard input because systemd-run would expand a `$` in its arguments.
 */
export function startServerScript(socket: Socket, commands: TmuxCommand[]): string {
  const start = `[ -d /proc/self/fd ] && command -v bash >/dev/null && set -- bash -pc ${quote(CLOSE_INHERITED)} bash
exec "$@" ${quote(...tmuxArgv(socket, [["start-server"], ...OWN_SERVER, ...commands]))} </dev/null`;
  return `
ulimit -S -n 10240 2>/dev/null || ulimit -S -n "$(ulimit -H -n)" 2>/dev/null
[ "$(nice 2>/dev/null || echo 0)" -ge 0 ] || renice 0 -p $$ >/dev/null 2>&1
scope='systemd-run --user --scope --quiet --collect'
timeout 2 $scope true </dev/null >/dev/null 2>&1 || scope=
printf '%s\\n' ${quote(start)} | $scope /bin/sh -s
`;
}
