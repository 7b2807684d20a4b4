import { indexBy } from "../../../protocol/collections.ts";
import type { RunResult } from "../machine.ts";
import { parseMarkers } from "../markers.ts";
import type { Leads } from "../relevance.ts";
import { selectRelevant } from "../relevance.ts";
import { outputOf } from "../run-program.ts";
import type { ProcessRow } from "../snapshot.ts";
import type { PsRow } from "./parse.ts";
import { PS_COLUMNS, parseLsof, parsePsEnvironment, portsAmong } from "./parse.ts";

type Argv = [program: string, ...args: string[]];

export const psArgv = (...selection: string[]): Argv => [
  "ps",
  "-ww",
  ...selection,
  ...PS_COLUMNS.split(",").flatMap((column) => ["-o", column]),
];
export const lsofArgv = (...selection: string[]): Argv => ["lsof", "-nP", "-w", "-F", "pn", ...selection];
export const LISTENING = ["-iTCP", "-sTCP:LISTEN"];
export const TOP_ARGV: Argv = ["top", "-l", "1", "-stats", "pid,mem"];
export const BOOT_ARGV: Argv = ["sysctl", "-n", "kern.bootsessionuuid"];
/** Elsewhere than on a Mac, `start` is a time of day, which tells boots apart by itself. */
export const ANY_BOOT = "any";

export function filesOf(lsof: RunResult): Map<number, string[]> {
  const foundNothing = lsof.status === 1 && !lsof.stderr.trim();
  return parseLsof(foundNothing ? lsof.stdout : outputOf("lsof", lsof));
}

/** `withEnvironment` is the same table from `ps -E`. */
export function addMarkers(rows: PsRow[], withEnvironment: PsRow[]): void {
  const byPid = indexBy(withEnvironment, ({ pid }) => pid);
  for (const row of rows)
    row.markers = parseMarkers(parsePsEnvironment(byPid.get(row.pid)?.argv ?? [], row.argv));
}

type Readings = {
  boot: string;
  table: PsRow[];
  footprints: Map<number, number> | null;
  listeners: Map<number, string[]> | null;
};

export function psTable({ boot, table, footprints, listeners }: Readings, leads: Leads): ProcessRow[] {
  const { measure, context } = selectRelevant(table, leads);
  return [...measure, ...context].map(({ cpuMs, ...row }) => ({
    ...row,
    boot,
    memoryBytes: footprints?.get(row.pid) ?? row.rssBytes,
    ports: listeners && portsAmong(listeners.get(row.pid) ?? []),
  }));
}
