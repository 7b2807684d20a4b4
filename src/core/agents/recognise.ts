import { basename } from "node:path";
import { groupBy } from "../../protocol/collections.ts";
import { isInteractiveShell, scriptOf, wordsOf } from "../accounting/programs.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { isLauncher } from "../tmux/launcher.ts";
import type { Agent } from "./agent.ts";
import { judgeWrappers } from "./wrappers.ts";

/** `launcher` is the words that start it. */
export type Recognised = { agent: Agent; launcher: string[]; args: string[] };

export function agentAt(agents: Agent[], path: string): Agent | undefined {
  const name = basename(path).replace(/\.([cm]?js|py|sh)$/, "");
  return agents.find(
    ({ commands, paths }) => commands.some((each) => basename(each) === name) || paths?.test(path),
  );
}

/** By what it runs, and never by its arguments: `vim claude` is no agent. */
export function recognise(agents: Agent[], process: Pick<ProcessRow, "name" | "argv">): Recognised | null {
  const words = wordsOf(process);
  const script = scriptOf(process);
  // A title may stand in the first word, as in `claude bg-spare`.
  const agent = agentAt(agents, script?.path ?? words[0]?.replace(/^([^/ ]+) .*/s, "$1") ?? "");
  if (!agent) return null;
  const args = script?.args ?? words.slice(1);
  return { agent, args, launcher: words.slice(0, words.length - args.length) };
}

export type Found = Recognised & {
  row: ProcessRow;
  family: ProcessRow[];
  /** What the launcher's words started, and so whose environment a wake gives back. */
  outermost: ProcessRow;
  /** A program that runs it, and that a resume would leave out. */
  startedBy: string | null;
};

/** `tree` is `row` with all below it. `ancestors` are what stands around it, from the outermost in. */
export function describeFound(
  agents: Agent[],
  found: Recognised,
  row: ProcessRow,
  tree: ProcessRow[],
  ancestors: ProcessRow[],
): Found {
  const { wrapper, startedBy } = judgeWrappers(ancestors, found.agent, found.args);
  return {
    ...found,
    launcher: wrapper?.words ?? found.launcher,
    row,
    family: tree.filter((each) => recognise(agents, each)?.agent === found.agent),
    outermost: wrapper?.process ?? row,
    startedBy,
  };
}

/** Behind a wrapper of its own, an agent is several processes. A copy that it has started for some task is not among them. */
export function ownProcessesOf({ row, family }: Found): ProcessRow[] {
  const own = new Set([row.pid]);
  return family.filter(({ pid, parentPid }) => (pid === row.pid || own.has(parentPid)) && own.add(pid));
}

/** The agent in front in a pane: the outermost one that is in the foreground group, or has a descendant there. */
export function findFrontAgent(agents: Agent[], rows: ProcessRow[], shellPid: number): Found | null {
  const children = groupBy(rows, (row) => row.parentPid);
  const below = (root: ProcessRow) => {
    const tree = new Set([root]);
    for (const row of tree) for (const child of children.get(row.pid) ?? []) tree.add(child);
    return [...tree];
  };
  const pane = rows.find(({ pid }) => pid === shellPid);
  if (!pane) return null;

  const tree = below(pane);
  const inFront = (row: ProcessRow) => row.groupId === pane.frontGroupId;
  // A wrapper may give the agent a terminal of its own, and with it another group.
  const belowFront = new Set(tree.filter((row) => inFront(row) && row !== pane).flatMap(below));
  for (const row of tree) {
    const found = recognise(agents, row);
    if (!found || row.stopped || !(belowFront.has(row) || below(row).some(inFront))) continue;
    // One that opened a shell, as a sandbox may, is no longer in front, and stands around the agent all the same.
    const ancestors = tree.filter(
      (each) =>
        each !== row && !isInteractiveShell(each) && !isLauncher(each.argv) && below(each).includes(row),
    );
    return describeFound(agents, found, row, below(row), ancestors);
  }
  return null;
}
