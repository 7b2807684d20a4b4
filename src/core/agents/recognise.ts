import { basename } from "node:path";
import { groupBy } from "../../protocol/collections.ts";
import { scriptOf, wordsOf } from "../accounting/programs.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Agent } from "./agent.ts";
import { holdsSecret } from "./flags.ts";

export type Recognised = { agent: Agent /** The words that start it. */; launcher: string[]; args: string[] };

export const agentAt = (agents: Agent[], path: string): Agent | undefined =>
  agents.find(
    ({ commands, paths }) =>
      commands.some((command) => basename(command) === basename(path).replace(/\.([cm]?js|py|sh)$/, "")) ||
      paths?.test(path),
  );

/** By what it runs, and never by its arguments: `vim claude` is no agent. */
export function recognise(agents: Agent[], process: Pick<ProcessRow, "name" | "argv">): Recognised | null {
  const words = wordsOf(process);
  const script = scriptOf(process);
  const agent = agentAt(agents, script?.path ?? words[0] ?? "");
  if (!agent) return null;
  const args = script?.args ?? words.slice(1);
  return { agent, args, launcher: words.slice(0, words.length - args.length) };
}

/** What was typed in front of the agent, as `npx` or a sandbox, if it can be told and holds no secret. */
function wrapperOf(leader: ProcessRow | undefined, { args }: Recognised): string[] | null {
  if (!leader) return null;
  const words = wordsOf(leader);
  if (words[0] === "npm" && words[1] === "exec") return words[2] ? ["npx", words[2]] : null;
  const prefix = words.slice(0, words.length - args.length);
  const passesArgsOn = args.every((word, index) => words[prefix.length + index] === word);
  const isShellCode = /sh$/.test(words[0] ?? "") && !scriptOf(leader);
  return passesArgsOn && prefix.length > 0 && !isShellCode && !holdsSecret(prefix) ? prefix : null;
}

export type Found = Recognised & { row: ProcessRow; family: ProcessRow[] };

/** The agent in front in a pane: the outermost one that is in the foreground group, or has a descendant there. */
export function findFrontAgent(agents: Agent[], rows: ProcessRow[], panePid: number): Found | null {
  const children = groupBy(rows, (row) => row.parentPid);
  const below = (root: ProcessRow) => {
    const tree = new Set([root]);
    for (const row of tree) for (const child of children.get(row.pid) ?? []) tree.add(child);
    return [...tree];
  };
  const pane = rows.find(({ pid }) => pid === panePid);
  if (!pane) return null;

  const tree = below(pane);
  const inFront = (row: ProcessRow) => row.groupId === pane.frontGroupId;
  // A wrapper may give the agent a terminal of its own, and with it another group.
  const belowFront = new Set(tree.filter((row) => inFront(row) && row !== pane).flatMap(below));
  for (const row of tree) {
    const found = recognise(agents, row);
    if (!found || row.stopped || !(belowFront.has(row) || below(row).some(inFront))) continue;
    const leader = tree.find(
      (each) => each.pid === pane.frontGroupId && each !== row && below(each).includes(row),
    );
    const family = below(row).filter((each) => recognise(agents, each)?.agent === found.agent);
    return { ...found, launcher: wrapperOf(leader, found) ?? found.launcher, row, family };
  }
  return null;
}
