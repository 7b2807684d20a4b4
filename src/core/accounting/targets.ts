import { groupBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { ProcessIntent } from "../store/ledger.ts";
import { isSameSession, type SessionKey } from "../tmux/session-key.ts";
import type { Account, Group } from "./membership.ts";
import { isShown } from "./totals.ts";

/** Those of `rows` that are among `roots`, or below one. */
export function withDescendants(rows: ProcessRow[], roots: ProcessIdentity[]): Set<ProcessRow> {
  const rootKeys = new Set(roots.map(identityKey));
  const children = groupBy(rows, (row) => row.parentPid);
  const found = new Set(rows.filter((row) => rootKeys.has(identityKey(row))));
  for (const row of found) {
    for (const child of children.get(row.pid) ?? []) if (child.start >= row.start) found.add(child);
  }
  return found;
}

export const memberRows = (groups: Group[]): ProcessRow[] =>
  groups.flatMap(({ members }) => members.map(({ row }) => row));

const endedGroups = ({ groups }: Account): Group[] =>
  [...groups.values()].filter(({ origin }) => !origin.live);

/** What is left of a session that has ended. A pane that another session also holds is not among it. */
export const remainsOf = (account: Account, session: SessionKey): Group[] =>
  endedGroups(account).filter(({ origin }) => origin.run === session.run || isSameSession(origin, session));

/** Divides a session's members into those to signal, and those kept by the user's choice. */
export function chooseTargets(
  groups: Group[],
  spare: ProcessIdentity[],
): { targets: ProcessRow[]; spared: ProcessRow[] } {
  const rows = memberRows(groups);
  const spared = withDescendants(rows, spare);
  return { targets: rows.filter((row) => !spared.has(row)), spared: [...spared] };
}

/** Those of the picked processes that are of that kind now. A stray takes the strays below it along. */
export function chooseProcesses(
  { groups }: Account,
  kind: ProcessIntent["kind"],
  picked: ProcessIdentity[],
): ProcessRow[] {
  const ofKind = [...groups.values()].filter(
    (group) => isShown(group) && (group.origin.live ? "members" : "strays") === kind,
  );
  const rows = memberRows(ofKind);
  const keys = new Set(picked.map(identityKey));
  return kind === "strays"
    ? [...withDescendants(rows, picked)]
    : rows.filter((row) => keys.has(identityKey(row)));
}
