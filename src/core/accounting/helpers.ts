import { indexBy } from "../../protocol/collections.ts";
import { withDescendants } from "../../protocol/family.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Group } from "./membership.ts";
import { isInteractiveShell, programOf, scriptOf } from "./programs.ts";
import { isForkOf, PROFILE_MS, shellOf } from "./terminal-shell.ts";

/** What a process starts within this time is part of its own start. */
export const START_UP_MS = 3000;
/** The same for a large program on a busy machine. */
const SLOW_START_UP_MS = 30_000;

export type AgentTree = {
  /** The outermost first. */
  own: ProcessRow[];
  promptedAt: number | null;
  /** Its MCP servers lead process sessions of their own. */
  detachesServers: boolean;
};

export const shellsOf = ({ origin, members }: Group): ProcessRow[] => {
  const rows = members.map(({ row }) => row);
  return (origin.live?.panes ?? []).flatMap(({ pid }) => shellOf(rows, pid) ?? []);
};

/** With those that were opened in them, which have workers of their own. */
export const allShellsOf = (group: Group): ProcessRow[] => {
  const shells = shellsOf(group);
  const opened = group.members.filter(
    ({ row, leftTree }) =>
      !leftTree &&
      isInteractiveShell(row) &&
      row.groupId === row.pid &&
      shells.some((shell) => shell.frontGroupId === row.frontGroupId),
  );
  return [...new Set([...shells, ...opened.map(({ row }) => row)])];
};

const leadsSession = ({ pid, leaderPid }: ProcessRow) => leaderPid === pid;

/** A prompt theme's workers, and whatever else a profile starts. */
function servesShell(row: ProcessRow, shell: ProcessRow, openerPid: number): boolean {
  const isOnOwnTerminal = leadsSession(row) && row.frontGroupId !== null;
  if (row.parentPid === shell.pid && isOnOwnTerminal && isForkOf(shell, row)) return true;
  const cameBeforeAnyKey =
    shell.pid < row.pid && row.pid < openerPid && row.startedAt - shell.startedAt < PROFILE_MS;
  // What was made to outlive its terminal is not that terminal's, and a profile may start it only once.
  const isTerminals = !row.ignoresHangup && row.frontGroupId === shell.frontGroupId;
  return (
    cameBeforeAnyKey && isTerminals && (row.groupId !== shell.frontGroupId || row.groupId === shell.groupId)
  );
}

/** An MCP server, or its watchdog, that leads a process session as a job does. A job comes only of a prompt. */
function servesAgent(
  row: ProcessRow,
  parent: ProcessRow,
  { own, promptedAt, detachesServers }: AgentTree,
): boolean {
  const cameWith = (elder: ProcessRow | undefined, younger: ProcessRow, ms: number) =>
    elder !== undefined && younger.startedAt - elder.startedAt <= ms;
  if (own.includes(parent)) return detachesServers && cameWith(parent, row, SLOW_START_UP_MS);
  if (scriptOf(row) && programOf(row) === programOf(parent)) return cameWith(parent, row, SLOW_START_UP_MS);
  const followsPrompt = promptedAt !== null && promptedAt <= row.startedAt;
  return !followsPrompt && cameWith(own[0], parent, SLOW_START_UP_MS) && cameWith(parent, row, START_UP_MS);
}

/**
 * Processes that look like jobs, but are started again with the shell or the agent that they serve. They count as work
 * only while they are busy. `tethered` are those whose input is a pipe that a pane's shell holds.
 */
export function findHelpers(group: Group, agents: AgentTree[], tethered: ProcessRow[]): Set<ProcessRow> {
  const rows = group.members.map(({ row }) => row);
  const byPid = indexBy(rows, ({ pid }) => pid);
  const [panes, shells] = [shellsOf(group), allShellsOf(group)];
  const trees = agents.map((agent) => ({ agent, below: withDescendants(rows, agent.own) }));
  const kin = withAncestors(rows, [...panes, ...agents.flatMap(({ own }) => own)]);
  const apart = rows.filter((row) => !kin.has(row) && !trees.some(({ below }) => below.has(row)));

  // A worker may have a second fork beside it, which watches for the shell to go.
  const groups = new Set(
    tethered.flatMap(({ groupId }) => (shells.some((shell) => shell.groupId === groupId) ? [] : groupId)),
  );
  const ofShells = apart.filter(
    (row) =>
      tethered.includes(row) ||
      groups.has(row.groupId) ||
      shells.some((shell) =>
        servesShell(row, shell, (panes.includes(shell) && group.origin.live?.openerPid) || 0),
      ),
  );
  const ofAgents = trees.flatMap(({ agent, below }) =>
    [...below].filter((row) => {
      const parent = byPid.get(row.parentPid);
      return parent && leadsSession(row) && servesAgent(row, parent, agent);
    }),
  );
  return new Set([...withDescendants(apart, ofShells), ...ofAgents]);
}

export function withAncestors(rows: ProcessRow[], of: ProcessRow[]): Set<ProcessRow> {
  const byPid = indexBy(rows, ({ pid }) => pid);
  const found = new Set<ProcessRow>();
  for (const { pid } of of)
    for (let row = byPid.get(pid); row && !found.has(row); row = byPid.get(row.parentPid)) found.add(row);
  return found;
}
