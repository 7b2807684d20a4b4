import { indexBy } from "../../protocol/collections.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Group, Member } from "./membership.ts";
import { isPlainShell, programOf } from "./programs.ts";
import { withDescendants } from "./targets.ts";

/**
 * Work that ending a session would lose, as a sentence, or null. An agent's MCP servers and other helpers
 * are not work. Its jobs are, and they lead a process session of their own or have left its tree.
 */
export function findJob({ origin, members }: Group, agents: ProcessRow[]): string | null {
  const rows = members.map(({ row }) => row);
  const byPid = indexBy(rows, ({ pid }) => pid);
  const panes = new Set(origin.live ? origin.live.panes.map(({ pid }) => pid) : []);
  const belowAgent = withDescendants(rows, agents);
  const leadingToAgent = new Set<ProcessRow>();
  for (const agent of agents) {
    for (let row = byPid.get(agent.pid); row && !leadingToAgent.has(row); row = byPid.get(row.parentPid))
      leadingToAgent.add(row);
  }

  // A pane's own process may be only the launcher of the command, which is the better name for the job.
  const isPane = ({ row }: Member) => Number(panes.has(row.pid));
  for (const { row, leftTree } of members.toSorted((a, b) => isPane(a) - isPane(b))) {
    const what = () => `${programOf(row)} (pid ${row.pid})`;
    if (row.stopped) return `It has a stopped job: ${what()}.`;
    if (leadingToAgent.has(row) || (panes.has(row.pid) && isPlainShell(row))) continue;
    if (leftTree || (belowAgent.has(row) && row.leaderPid === row.pid))
      return `It has a background job: ${what()}.`;
    if (!belowAgent.has(row)) return `A command is running in it: ${what()}.`;
  }
  return null;
}
