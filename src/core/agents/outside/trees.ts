import { basename } from "node:path";
import { indexBy } from "../../../protocol/collections.ts";
import { childrenByParent, withDescendants } from "../../../protocol/family.ts";
import type { Outsider } from "../../../protocol/outside.ts";
import { SOCKETS } from "../../../protocol/places.ts";
import { withAncestors } from "../../accounting/helpers.ts";
import { type Account, isShown } from "../../accounting/membership.ts";
import { isInteractiveShell, isShell, scriptOf } from "../../accounting/programs.ts";
import { AGENT_DAEMON, sharedServiceKind } from "../../accounting/shared-services.ts";
import { memberRows } from "../../accounting/targets.ts";
import type { ProcessRow } from "../../machine/snapshot.ts";
import type { Agent } from "../agent.ts";
import { describeFound, type Found, type Recognised, recognise } from "../recognise.ts";

/** What one outsider holds. No process is in two of these, or in one and in a part of the account. */
export type OutsideTree = {
  kind: Outsider["kind"];
  agent: Agent;
  /** Null for a daemon, and for a job that is no agent itself. */
  found: Found | null;
  /** The process that stands for it. */
  row: ProcessRow;
  rows: ProcessRow[];
  /** What is above those, the nearest first. */
  ancestors: ProcessRow[];
};

/** A session on a socket of our name that we have not listed is that of another `TMUX_TMPDIR`, or has only just begun. */
const isInUnlistedSession = ({ markers }: ProcessRow) =>
  markers?.nested === false && SOCKETS.some((socket) => socket === basename(markers.tmux?.socketPath ?? ""));

function unaccounted({ rows, groups, tmux, moorage }: Account): ProcessRow[] {
  const all = [...groups.values()];
  const counted = new Set([...memberRows(all.filter(isShown)), ...tmux, ...moorage]);
  const placed = new Set([...memberRows(all), ...all.flatMap(({ shared }) => shared.map(({ row }) => row))]);
  return rows.filter((row) => !counted.has(row) && (placed.has(row) || !isInUnlistedSession(row)));
}

/** Every agent that no session holds, the eldest first. One that another has started is a part of that. */
export function findOutside(agents: Agent[], account: Account): OutsideTree[] {
  const free = unaccounted(account).sort((a, b) => a.start - b.start || a.pid - b.pid);
  const [children, byPid] = [childrenByParent(free), indexBy(free, ({ pid }) => pid)];
  const above = (row: ProcessRow) => [...withAncestors(account.rows, [row])].slice(1);
  const recognised = (row: ProcessRow) => recognise(agents, row);
  const taken = new Set<ProcessRow>();
  /** A service that has left the terminal serves others too. */
  function take(root: ProcessRow): ProcessRow[] {
    const tree = [root];
    for (const row of tree) {
      taken.add(row);
      const isOwn = (child: ProcessRow) => child.frontGroupId !== null || !sharedServiceKind(child);
      tree.push(...(children.get(row) ?? []).filter((child) => !taken.has(child) && isOwn(child)));
    }
    return tree;
  }

  function agentTree(row: ProcessRow, what: Recognised): OutsideTree {
    const around = above(row).filter(
      (each) =>
        row.frontGroupId !== null &&
        each.groupId === row.groupId &&
        byPid.has(each.pid) &&
        !isInteractiveShell(each),
    );
    const own = take(row);
    const found = describeFound(agents, what, row, own, around.toReversed());
    // A program that drives it is not its wrapper, and a line of shell code may have more to do.
    const top = found.startedBy
      ? found.outermost
      : (around.findLast((each) => !isShell(each)) ?? found.outermost);
    const rows = top === row ? own : [...take(top), ...own];
    return { kind: "agent", agent: what.agent, found, row, rows, ancestors: above(top) };
  }

  /** Only a name ties a script such as `pi.py` to an agent that is written in no such language, unless it runs that. */
  function isNamesake(row: ProcessRow, { agent }: Recognised): boolean {
    const isScript = (each: ProcessRow) => /\.(py|sh)$/.test(scriptOf(each)?.path ?? "");
    const isAgent = (each: ProcessRow) => recognised(each)?.agent === agent && !isScript(each);
    return Boolean(agent.paths) && isScript(row) && ![...withDescendants(free, [row])].some(isAgent);
  }

  /** A copy that is kept in reserve has no terminal yet, and counts with the daemon. */
  function daemonTrees(daemon: ProcessRow, agent: Agent): OutsideTree[] {
    const hasTerminal = (row: ProcessRow) => row.frontGroupId !== null && recognised(row) !== null;
    const jobs = (children.get(daemon) ?? []).flatMap((child): OutsideTree[] => {
      const inner = recognised(child) && children.get(child)?.find(hasTerminal);
      if (child.leaderPid !== child.pid || (recognised(child) && !inner)) return [];
      const [what, own] = inner ? [recognised(inner), take(inner)] : [null, []];
      const found = inner && what ? describeFound(agents, what, inner, own, []) : null;
      return [
        {
          kind: "job",
          agent,
          found,
          row: inner || child,
          rows: [...take(child), ...own],
          ancestors: above(child),
        },
      ];
    });
    return [
      { kind: "daemon", agent, found: null, row: daemon, rows: take(daemon), ancestors: above(daemon) },
      ...jobs,
    ];
  }

  return free.flatMap((row) => {
    const what = !taken.has(row) && recognised(row);
    if (!what || isNamesake(row, what)) return [];
    return sharedServiceKind(row) === AGENT_DAEMON ? daemonTrees(row, what.agent) : agentTree(row, what);
  });
}
