import { withDescendants } from "../../protocol/family.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { shellsOf, withAncestors } from "./helpers.ts";
import type { Group, Member } from "./membership.ts";
import { isPlainShell, programOf } from "./programs.ts";
import { memberRows } from "./targets.ts";

/**
 * Work that ending a session would lose, as a sentence, or null. An agent's MCP servers and other helpers
 * are not work. Its jobs are, and they lead a process session of their own or have left its tree.
 */
export function findJob(group: Group, agents: ProcessRow[], helpers: ReadonlySet<ProcessRow>): string | null {
  const rows = memberRows([group]);
  const shells = shellsOf(group);
  const belowAgent = withDescendants(rows, agents);
  const waiting = withAncestors(rows, [...agents, ...shells.filter(isPlainShell)]);

  // A pane's own process may be only the launcher of the command, which is the better name for the job.
  const aroundCommands = withAncestors(rows, shells);
  const isPane = ({ row }: Member) => Number(aroundCommands.has(row));
  for (const { row, leftTree } of group.members.toSorted((a, b) => isPane(a) - isPane(b))) {
    const what = () => `${programOf(row)} (pid ${row.pid})`;
    if (row.stopped) return `It has a stopped job: ${what()}.`;
    if (waiting.has(row) || helpers.has(row)) continue;
    if (leftTree || (belowAgent.has(row) && row.leaderPid === row.pid))
      return `It has a background job: ${what()}.`;
    if (!belowAgent.has(row)) return `A command is running in it: ${what()}.`;
  }
  return null;
}

/** What is work only while it is busy: all but the agents' own processes and what they were started through. */
export function possibleWork(group: Group, agentProcesses: ProcessRow[]): ProcessRow[] {
  const rows = memberRows([group]);
  const agents = withAncestors(rows, agentProcesses);
  return rows.filter((row) => !agents.has(row));
}
