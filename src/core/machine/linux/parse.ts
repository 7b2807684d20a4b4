import type { Memory } from "../../../protocol/memory.ts";
import type { Effort } from "../machine.ts";
import type { ProcessRow } from "../snapshot.ts";
import { inodesOf } from "./sockets.ts";

/** `USER_HZ`, which the kernel fixes at 100 on every architecture that Node runs on. */
export const MS_PER_TICK = 10;

/** From the state to just past the start time, which must be whole since it is part of an identity. */
const STAT_FIELDS = /^\w(?: -?\d+){19} /;

export type Stat = Pick<
  ProcessRow,
  | "pid"
  | "name"
  | "parentPid"
  | "groupId"
  | "leaderPid"
  | "frontGroupId"
  | "stopped"
  | "ignoresHangup"
  | "ignoresInterrupt"
  | "start"
> & {
  hasTerminal: boolean;
  /** Where its stack began. Forks keep it until they run another program, so only its holders share anonymous memory. */
  stack: string;
  cpuMs: number;
  childrenCpuMs: number;
  isRunnable: boolean;
  hasThreads: boolean;
};

/** Returns null for a zombie, which is gone for every purpose of ours. */
export function parseStat(text: string): Stat | null {
  // The name may hold spaces, parentheses and newlines.
  const nameEnd = text.lastIndexOf(")");
  const rest = text.slice(nameEnd + 2);
  const pid = Number.parseInt(text, 10);
  if (nameEnd < 0 || !(pid > 0) || !STAT_FIELDS.test(rest))
    throw new Error("A process's stat file could not be understood.");
  const fields = rest.split(" ", 31);

  const [state] = fields;
  // A main thread that has exited shows as a zombie while the other threads run on.
  if ((state === "Z" || state === "X") && Number(fields[17]) <= 1) return null;
  const frontGroupId = Number(fields[5]);
  return {
    pid,
    name: text.slice(text.indexOf("(") + 1, nameEnd),
    parentPid: Number(fields[1]),
    groupId: Number(fields[2]),
    leaderPid: Number(fields[3]) || null,
    stack: fields[25] ?? "",
    hasTerminal: fields[4] !== "0",
    frontGroupId: frontGroupId > 0 ? frontGroupId : null,
    stopped: state === "T" || state === "t",
    ignoresHangup: Number(fields[30]) % 2 === 1,
    ignoresInterrupt: Number(fields[30]) % 4 > 1,
    hasThreads: Number(fields[17]) > 1,
    cpuMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK,
    childrenCpuMs: (Number(fields[13]) + Number(fields[14])) * MS_PER_TICK,
    isRunnable: state === "R" || state === "D",
    start: Number(fields[19]),
  };
}

/** `io` is empty on a kernel that does not keep that file, and for another user's process. */
export function effortOf(boot: string, stat: Stat, io: string): Effort {
  const { pid, start, cpuMs, childrenCpuMs, isRunnable, hasThreads } = stat;
  const [, bytes, calls] = /^wchar: (\d+)$.*^syscw: (\d+)$/ms.exec(io) ?? [];
  const writes = calls ? { bytes: Number(bytes), calls: Number(calls), hasThreads } : null;
  return { boot, pid, start, cpuMs: cpuMs + childrenCpuMs, isRunnable, writes };
}

/** A `Name:   123 kB` line of `meminfo`, `status` or `smaps_rollup`, in bytes. */
function field(text: string, name: string): number | null {
  const at = text.startsWith(`${name}:`) ? 0 : text.indexOf(`\n${name}:`) + 1 || -1;
  if (at < 0) return null;
  const from = at + name.length + 1;
  const kilobytes = Number.parseInt(text.slice(from, from + 32), 10);
  return kilobytes >= 0 ? kilobytes * 1024 : null;
}

export type Usage = Pick<ProcessRow, "memoryBytes" | "rssBytes" | "swapBytes">;

export const UNMEASURED: Usage = { memoryBytes: null, rssBytes: null, swapBytes: null };

/**
 * What ending a process gives back: its share of anonymous and shared memory, and its page tables.
 * Without a rollup, which is closed to us for a setuid program, shared pages count in full.
 */
export function parseUsage(status: string, rollup: string): Usage {
  const anonymous = field(rollup, "Pss_Anon") ?? field(status, "RssAnon");
  const shared = field(rollup, "Pss_Shmem") ?? field(status, "RssShmem") ?? 0;
  return {
    memoryBytes: anonymous === null ? null : anonymous + shared + (field(status, "VmPTE") ?? 0),
    rssBytes: field(status, "VmRSS"),
    swapBytes: field(rollup, "SwapPss") ?? field(status, "VmSwap"),
  };
}

export const hasSharedMemory = (status: string): boolean => field(status, "RssShmem") !== 0;

/** Where this exists, the counters in `status` may be off by megabytes: each CPU holds back a batch of pages. */
export const SEVENTEENTH_CPU = "/sys/devices/system/cpu/cpu16";

export function parseMeminfo(text: string): Memory {
  const totalBytes = field(text, "MemTotal");
  const availableBytes = field(text, "MemAvailable");
  if (!totalBytes || availableBytes === null)
    throw new Error("/proc/meminfo does not give MemTotal and MemAvailable.");
  const swapTotal = field(text, "SwapTotal");
  const swapFree = field(text, "SwapFree");
  return {
    totalBytes,
    availableBytes,
    swap:
      swapTotal === null || swapFree === null
        ? null
        : { totalBytes: swapTotal, usedBytes: Math.max(0, swapTotal - swapFree) },
    limited: false,
  };
}

/** From the machine's `pressure/memory`, or a cgroup's `memory.pressure`. */
export function parseStall(pressure: string): Pick<Memory, "stallPercent"> {
  const stall = /^full .*avg60=(\d+\.?\d*)/m.exec(pressure)?.[1];
  return stall ? { stallPercent: Number(stall) } : {};
}

/** From `pressure/memory`, and the number and limit of ptys. A kernel may have neither. */
export function parseStrain(
  pressure: string,
  ptysUsed: string,
  ptyLimit: string,
): Pick<Memory, "stallPercent" | "ptys"> {
  const ptys = { used: Number.parseInt(ptysUsed, 10), limit: Number.parseInt(ptyLimit, 10) };
  return { ...parseStall(pressure), ...(ptys.used >= 0 && ptys.limit > 0 && { ptys }) };
}

export function parseEnviron(text: string): (name: string) => string | undefined {
  const entries = `\0${text}\0`;
  return (name) => {
    const at = entries.indexOf(`\0${name}=`);
    return at < 0 ? undefined : entries.slice(at + name.length + 2, entries.indexOf("\0", at + 1));
  };
}

export const parseCmdline = (text: string): string[] => {
  const words = text.split("\0");
  // A title blanks all that follows it. Otherwise an empty last argument counts, as in `--tools ""`.
  const last = words.findLastIndex(Boolean);
  return words.slice(0, last < 1 ? last + 1 : Math.max(last + 1, words.length - 1));
};

/** Listening ports by socket inode, from `/proc/net/tcp` and `tcp6`. */
export function parseListeners(text: string): Map<string, number> {
  const lines = text.matchAll(/^ *\d+: \w+:([\dA-F]{4}) \S+ 0A(?: +\S+){5} +(\d+)/gm);
  return new Map([...lines].map(([, port = "", inode = ""]) => [inode, Number.parseInt(port, 16)]));
}

/** Null if a process's open files cannot be told. */
export function portsOf(openFiles: () => string[] | null, listeners: Map<string, number>): number[] | null {
  if (listeners.size === 0) return [];
  const files = openFiles();
  return files && [...new Set(inodesOf(files).flatMap((inode) => listeners.get(inode) ?? []))];
}

/** The inodes of sockets that listen on a path, from `/proc/net/unix`. */
export function parseUnixListeners(text: string, path: string): string[] {
  if (!text.includes(path)) return [];
  const lines = text.matchAll(/^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) ([^\n]*)/gm);
  return [...lines].filter((line) => line[2] === path).map(([, inode = ""]) => inode);
}
