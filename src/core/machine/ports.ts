import { type Runner, runScript } from "../support/programs.ts";

const SCRIPT = `if [ -r /proc/net/tcp ]; then cat /proc/net/tcp /proc/net/tcp6 2>/dev/null; :; else /usr/sbin/netstat -an -p tcp; fi`;

const IN_PROC = /^ *\d+: \w+:(\w+) \w+:\w+ 0A /;
const IN_NETSTAT = /^tcp\S* +\d+ +\d+ +\S*\.(\d+) .*LISTEN/;

/** The TCP ports on which anybody's process listens. */
export async function listeningPorts(machine: Runner): Promise<Set<number>> {
  const lines = (await runScript(machine, SCRIPT)).split("\n");
  return new Set(
    lines.flatMap(
      (line) =>
        Number.parseInt(IN_PROC.exec(line)?.[1] ?? "", 16) || Number(IN_NETSTAT.exec(line)?.[1]) || [],
    ),
  );
}
