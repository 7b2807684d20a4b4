import { groupBy, indexBy } from "../../protocol/collections.ts";
import { SOCKETS } from "../../protocol/places.ts";
import { type Listings, listedSessions, type Pane } from "../tmux/session.ts";
import type { ProcessRow } from "./snapshot.ts";

type Outline = Pick<ProcessRow, "pid" | "parentPid" | "leaderPid" | "markers" | "tty">;

export type StartingPoints = { pids: number[]; ttys: string[]; panes: Pick<Pane, "pid" | "tty">[] };

export function startingPointsOf(listings: Listings, knownPids: number[]): StartingPoints {
  const sessions = listedSessions(listings);
  const panes = sessions.flatMap((session) => session.panes);
  return {
    pids: [...knownPids, ...sessions.map((session) => session.serverPid)],
    ttys: panes.map((pane) => pane.tty),
    panes: panes.map(({ pid, tty }) => ({ pid, tty })),
  };
}

/** Finds one of those commands in a command line, and much else. JavaScript and `grep -E` read it alike. */
export const commandPattern = (names: string[]): string =>
  `(^|[/@])[.]?(${names.map((name) => name.replace(/[^\w-]/g, ".")).join("|")})`;

/** Enough for an interpreter, its options and its script. */
const FIRST_WORDS = 6;

/** Adds whatever may be one of those agents, or a job of one. */
export function withAgents<Row extends Pick<ProcessRow, "pid" | "jobMarks">>(
  startingPoints: StartingPoints,
  names: string[] | undefined,
  table: Row[],
  argvOf: (row: Row) => string[],
): StartingPoints {
  if (!names) return startingPoints;
  const pattern = new RegExp(commandPattern(names));
  const found = table.filter(
    (row) => row.jobMarks || pattern.test(argvOf(row).slice(0, FIRST_WORDS).join(" ")),
  );
  return { ...startingPoints, pids: [...startingPoints.pids, ...found.map(({ pid }) => pid)] };
}

function isMarked({ markers }: Outline): boolean {
  const socketPath = markers?.tmux?.socketPath;
  return socketPath ? SOCKETS.some((socket) => socketPath.endsWith(`/${socket}`)) : markers !== null;
}

/**
 * Narrows a table to the processes worth measuring. It decides nothing: it keeps more than accounting
 * will count. `context` holds what is needed only to judge those: ancestors, leaders and named servers.
 */
export function selectRelevant<Row extends Outline>(
  table: Row[],
  startingPoints: StartingPoints,
): { measure: Row[]; context: Row[] } {
  const byPid = indexBy(table, (row) => row.pid);
  const byParent = groupBy(table, (row) => row.parentPid);
  const byLeader = groupBy(table, (row) => row.leaderPid);
  const pids = new Set(startingPoints.pids);
  const ttys = new Set<string | null>(startingPoints.ttys);

  const measure = new Set(table.filter((row) => pids.has(row.pid) || isMarked(row) || ttys.has(row.tty)));
  for (const row of measure) {
    for (const child of byParent.get(row.pid) ?? []) measure.add(child);
    if (row.leaderPid && (row.leaderPid === row.pid || !byPid.has(row.leaderPid))) {
      for (const fellow of byLeader.get(row.leaderPid) ?? []) measure.add(fellow);
      byLeader.delete(row.leaderPid);
    }
  }

  const kept = new Set(measure);
  for (const row of kept) {
    for (const pid of [row.parentPid, row.leaderPid, row.markers?.tmux?.serverPid]) {
      const related = pid ? byPid.get(pid) : undefined;
      if (related) kept.add(related);
    }
  }
  return { measure: [...measure], context: [...kept].slice(measure.size) };
}
