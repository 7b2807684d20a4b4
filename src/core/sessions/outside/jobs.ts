import { identityKey } from "../../../protocol/identity.ts";
import type { RunId } from "../../../protocol/names.ts";
import { findHelpers, withAncestors } from "../../accounting/helpers.ts";
import { findJob, possibleWork } from "../../accounting/jobs.ts";
import type { Group } from "../../accounting/membership.ts";
import { programOf } from "../../accounting/programs.ts";
import { AGENT_DAEMON, sharedServiceKind } from "../../accounting/shared-services.ts";
import type { OutsideTree } from "../../agents/outside/trees.ts";
import { ownProcessesOf } from "../../agents/recognise.ts";
import type { ProcessRow } from "../../machine/snapshot.ts";
import { UNLISTED } from "../../tmux/session-key.ts";
import type { Suspects } from "../work.ts";

/** An outsider's processes in the form of a session's, so that the same rules tell its jobs from its helpers. */
export const groupOf = ({ row, rows }: OutsideTree): Group => ({
  origin: {
    ...UNLISTED,
    run: identityKey(row) as RunId,
    socket: "node-terminal",
    name: "",
    isOurs: false,
    live: null,
  },
  members: rows.map((each) => ({
    row: each,
    leftTree: false,
    isGuest: false,
    role: "member",
    doubt: null,
    isServing: false,
  })),
  shared: [],
});

export function suspectsIn(tree: OutsideTree, promptedAt: number | null): Suspects {
  const [group, own] = [groupOf(tree), tree.found ? ownProcessesOf(tree.found) : []];
  const detachesServers = tree.agent.integration?.detachesServers ?? false;
  return {
    rows: possibleWork(group, own),
    helpers: findHelpers(group, [{ own, promptedAt, detachesServers }], []),
  };
}

/** One that has left its tree, or that its daemon runs for it. A service hands the marks on to all that it starts. */
function leftJob({ found, row, rows }: OutsideTree, table: ProcessRow[], conversation: string | null) {
  const marks = [conversation, ...(found?.family ?? []).map(({ pid }) => String(pid))];
  const isService = (each: ProcessRow) => ![null, AGENT_DAEMON].includes(sharedServiceKind(each));
  return table.find(
    (each) =>
      each.start >= row.start &&
      each.jobMarks?.some((mark) => marks.includes(mark)) &&
      !rows.includes(each) &&
      !sharedServiceKind(each) &&
      ![...withAncestors(table, [each])].some(isService),
  );
}

/** As a sentence, or null. */
export function jobOf(
  tree: OutsideTree,
  table: ProcessRow[],
  { promptedAt, conversation }: { promptedAt: number | null; conversation: string | null },
): string | null {
  const left = leftJob(tree, table, conversation);
  return (
    findJob(groupOf(tree), [tree.row], suspectsIn(tree, promptedAt).helpers) ??
    (left ? `It has a background job: ${programOf(left)} (pid ${left.pid}).` : null)
  );
}
