/** Where the kernel stood in handing out pids, which it does in a circle. */
export type PidCounter = { lastPid: number; forks: number; room: number };

/** The kernel never reuses the lowest 300 pids. */
const RESERVED_PIDS = 300;

export function parsePidCounter(loadavg: string, stat: string, pidMax: string): PidCounter | null {
  const [, tasks, lastPid] = /\/(\d+) (\d+)\s*$/.exec(loadavg) ?? [];
  const counter = {
    lastPid: Number(lastPid),
    forks: Number(/^processes (\d+)$/m.exec(stat)?.[1]),
    // A task can pin three numbers: its own, its group's and its process session's.
    room: Number(pidMax) - RESERVED_PIDS - 3 * Number(tasks),
  };
  return Object.values(counter).every((value) => value > 0) ? counter : null;
}

/** Whether a pid can have gone to a new process between two readings. In any doubt, every pid can. */
export function handedOutBetween(from: PidCounter | null, to: PidCounter | null): (pid: number) => boolean {
  if (!from || !to || to.forks - from.forks >= Math.min(from.room, to.room) / 2) return () => true;
  return from.lastPid <= to.lastPid
    ? (pid) => pid > from.lastPid && pid <= to.lastPid
    : (pid) => pid > from.lastPid || pid <= to.lastPid;
}
