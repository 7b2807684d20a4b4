import { indexBy } from "../../../protocol/collections.ts";
import { outputOf, type RunResult } from "../../support/programs.ts";
import { type StartingPoints, selectRelevant } from "../relevance.ts";
import type { ProcessRow } from "../snapshot.ts";
import { type PsRow, parseLsof, portsAmong } from "./parse.ts";

export type Argv = [program: string, ...args: string[]];

/**
 * Dates and numbers in one form, and text whole: under `LC_ALL=C` the tools escape every non-ASCII byte.
 * Each category is named, since a single one that the system lacks would put all of them back to `C`.
 */
export const PLAIN_OUTPUT = [
  ...["LC_ALL=", "LANG=C", "LC_CTYPE=UTF-8", "TZ=UTC"],
  ...["COLLATE", "MESSAGES", "MONETARY", "NUMERIC", "TIME"].map((category) => `LC_${category}=C`),
];

/** To name a terminal, Apple's `ps` searches `/dev` again for every process. Its number costs nothing. */
export const psArgv = (isMac: boolean, ...selection: string[]): Argv => [
  "ps",
  "-ww",
  ...selection,
  ...[
    "pid",
    "ppid",
    "pgid",
    "tpgid",
    isMac ? "tdev" : "tty",
    "stat",
    "rss",
    "time",
    "lstart",
    "args",
  ].flatMap((column) => ["-o", `${column}=`]),
];

/**
 * `ps -p` fails when it finds nothing, so pid 1 is always asked for: then a failure is a real one.
 * Without `-x`, Apple's looks up the terminal of every process that was not asked for.
 */
export const onlyPids = (isMac: boolean, pids: (number | string)[]): string[] => [
  ...(isMac ? ["-x"] : []),
  "-p",
  [...new Set([1, ...pids])].join(","),
];

export const lsofArgv = (...selection: string[]): Argv => ["lsof", "-nP", "-w", "-F", "pn", ...selection];
export const LISTENING = ["-iTCP", "-sTCP:LISTEN"];
/** `-F` and `-R` spare it the walks through shared libraries and memory maps. */
export const TOP_ARGV: Argv = ["top", "-l", "1", "-F", "-R", "-stats", "pid,mem"];
export const BOOT_ARGV: Argv = ["sysctl", "-n", "kern.bootsessionuuid"];
/** Elsewhere than on a Mac, `start` is a time of day, which tells boots apart by itself. */
export const ANY_BOOT = "any";

export function outputOfLsof(lsof: RunResult): string {
  const foundNothing = lsof.status === 1 && !lsof.stderr.trim();
  return foundNothing ? lsof.stdout : outputOf("lsof", lsof);
}

export const filesOf = (lsof: RunResult): Map<number, string[]> => parseLsof(outputOfLsof(lsof));

type Readings = {
  boot: string;
  table: PsRow[];
  memoryOf(row: PsRow): number | null;
  listeners: Map<number, string[]> | null;
};

export function psTable(
  { boot, table, memoryOf, listeners }: Readings,
  startingPoints: StartingPoints,
): ProcessRow[] {
  // Only the terminals of panes matter, and a pane's own process tells which device is whose.
  const byPid = indexBy(table, ({ pid }) => pid);
  const ttys = new Map(startingPoints.panes.map(({ pid, tty }) => [byPid.get(pid)?.device, tty]));
  const rows = table.map((row) => ({ ...row, tty: (row.device && ttys.get(row.device)) || null }));
  const { measure, context } = selectRelevant(rows, startingPoints);
  return [...measure, ...context].map((full) => {
    const { cpuMs, isRunnable, device, ...row } = full;
    return {
      ...row,
      boot,
      memoryBytes: memoryOf(full),
      ports: listeners && portsAmong(listeners.get(row.pid) ?? []),
    };
  });
}
