import type { Memory } from "../../../protocol/memory.ts";

import type { ProcessRow } from "../snapshot.ts";

const UNITS = "BKMGT";
const inBytes = (amount: string, unit: string) => Math.round(Number(amount) * 1024 ** UNITS.indexOf(unit));

/** One of `vm_stat`'s counts of pages. */
function bytesOf(text: string, name: string): number {
  const number = (pattern: string, label: string) => {
    const digits = new RegExp(pattern, "m").exec(text)?.[1];
    if (!digits) throw new Error(`vm_stat does not give "${label}".`);
    return Number(digits);
  };
  return number(`^${name}:\\s+(\\d+)\\.?\\s*$`, name) * number("page size of (\\d+) bytes", "page size");
}

const COMPRESSED = "Pages stored in compressor";
const COMPRESSOR = "Pages occupied by compressor";

/** Used memory as Activity Monitor counts it: anonymous less purgeable, plus wired and the compressor. */
export const parseVmStat = (text: string): number =>
  bytesOf(text, "Anonymous pages") -
  bytesOf(text, "Pages purgeable") +
  bytesOf(text, "Pages wired down") +
  bytesOf(text, COMPRESSOR);

export function parseSwapUsage(text: string): Memory["swap"] {
  const [, total, used] = /total = (\d+[.,]?\d*)M\s+used = (\d+[.,]?\d*)M/.exec(text) ?? [];
  if (!total || !used) return null;
  return {
    totalBytes: inBytes(total.replace(",", "."), "M"),
    usedBytes: inBytes(used.replace(",", "."), "M"),
  };
}

export const SYSCTL_KEYS = [
  "hw.memsize",
  "vm.swapusage",
  "kern.memorystatus_vm_pressure_level",
  "kern.tty.ptmx_max",
];

/** `devices` lists `/dev`, where a pty has a file only while it is in use. */
export function parseDarwinMemory(vmStat: string, sysctl: string, devices = ""): Memory {
  const totalBytes = Number(/^hw\.memsize: (\d+)$/m.exec(sysctl)?.[1]);
  if (!(totalBytes > 0)) throw new Error("sysctl does not give hw.memsize.");
  const availableBytes = Math.min(totalBytes, Math.max(0, totalBytes - parseVmStat(vmStat)));
  const kernelPressure = Number(/^kern\.memorystatus_vm_pressure_level: (\d+)$/m.exec(sysctl)?.[1]) || null;
  const limit = Number(/^kern\.tty\.ptmx_max: (\d+)$/m.exec(sysctl)?.[1]);
  const used = devices.match(/^ttys\d{3}$/gm)?.length;
  return {
    totalBytes,
    availableBytes,
    swap: parseSwapUsage(sysctl),
    limited: false,
    kernelPressure,
    ...(vmStat.includes(COMPRESSED) && {
      compressedAwayBytes: Math.max(0, bytesOf(vmStat, COMPRESSED) - bytesOf(vmStat, COMPRESSOR)),
    }),
    ...(used && limit && { ptys: { used, limit } }),
  };
}

/** Each process's physical footprint, from the last sample in `top`'s output. */
export function parseTop(text: string): Map<number, number> {
  const header = [...text.matchAll(/^PID\b.*\bMEM\b.*$/gm)].at(-1);
  if (!header) throw new Error("top printed no table of processes.");
  // A trailing + or - tells how it changed, and a pid may carry a mark for its architecture.
  const rows = text.slice(header.index).matchAll(/^ *(\d+)[*-]? +(?:.* )?(\d+)([BKMGT])[+-]? *$/gm);
  return new Map([...rows].map(([, pid, amount = "", unit = ""]) => [Number(pid), inBytes(amount, unit)]));
}

const PS_LINE =
  /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(\S+) +(\d+) +((?:\d+[:-])+\d+\.?\d*) +\w{3} (\w{3} +\d+ \d\d:\d\d:\d\d \d{4})(?: +(.*))?$/s;

export type PsRow = Omit<ProcessRow, "boot" | "ports" | "tty" | "memoryBytes"> & {
  cpuMs: number;
  isRunnable: boolean;
  /** Its controlling terminal, by number or by name. */
  device: string | null;
};

/** A first argument that is no path may be a title, of which the first word names the program. */
export const nameOf = ([first = ""]: string[]): string =>
  (first.startsWith("/") ? first : (first.split(" ")[0] ?? "")).replace(/.*\//s, "").replace(/^-/, "");

/** `[days-][hours:]minutes:seconds[.hundredths]`. */
function parseCpuTime(text: string): number {
  const [clock = "", days = "0"] = text.split("-").reverse();
  const seconds = clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return Math.round((Number(days) * 86_400 + seconds) * 1000);
}

/** Reads the output of `psArgv`, run with `PLAIN_OUTPUT`. Zombies are left out. */
export function parsePs(text: string): PsRow[] {
  return text.split("\n").flatMap((line) => {
    if (!line.trim()) return [];
    const [, pid, parent, group, front, device = "?", state = "", rss, time = "", began, command = ""] =
      PS_LINE.exec(line) ?? [];
    const startedAt = Date.parse(`${began} UTC`);
    if (!pid || Number.isNaN(startedAt)) throw new Error("ps printed a line that could not be understood.");
    if (state.startsWith("Z") || pid === "0") return [];
    // ps joins the arguments with spaces, and quotes nothing.
    const argv = command.split(" ").filter(Boolean);
    return {
      pid: Number(pid),
      start: startedAt / 1000,
      startedAt,
      parentPid: Number(parent),
      leaderPid: state.slice(1).includes("s") ? Number(pid) : null,
      groupId: Number(group),
      frontGroupId: Number(front) > 0 ? Number(front) : null,
      stopped: state.startsWith("T"),
      name: nameOf(argv),
      argv,
      argvDoubt: "joined",
      markers: null,
      device: /^[?-]/.test(device) ? null : device,
      rssBytes: Number(rss) * 1024,
      swapBytes: null,
      cpuMs: parseCpuTime(time),
      isRunnable: /^[RUD]/.test(state),
    };
  });
}

/**
 * `ps -E` appends the environment to the command. The known arguments are cut off first, or an outside
 * `grep TMUX=…` would pass for a member.
 */
export function parsePsEnvironment(
  withEnvironment: string[],
  argv: string[],
): (name: string) => string | undefined {
  const isSameProcess = argv.every((word, index) => withEnvironment[index] === word);
  const entries = isSameProcess
    ? withEnvironment
        .slice(argv.length)
        .join(" ")
        .split(/ (?=[A-Za-z_]\w*=)/)
    : [];
  return (name) => entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** The names of each process's files, from `lsof -F pn`. */
export function parseLsof(text: string): Map<number, string[]> {
  const files = new Map<number, string[]>();
  let current: string[] = [];
  for (const line of text.split("\n")) {
    if (/^p\d+$/.test(line)) {
      current = [];
      files.set(Number(line.slice(1)), current);
    } else if (line.startsWith("n")) current.push(line.slice(1));
  }
  return files;
}

export const portsAmong = (addresses: string[]): number[] =>
  [...new Set(addresses.flatMap((address) => Number(/:(\d+)$/.exec(address)?.[1]) || []))].sort(
    (a, b) => a - b,
  );
