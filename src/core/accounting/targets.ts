import { withDescendants } from "../../protocol/family.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { ProcessIntent } from "../store/ledger.ts";
import { isSameSession, type SessionKey } from "../tmux/session-key.ts";
import { type Account, type Group, isShown, type Member } from "./membership.ts";

export const memberRows = (groups: Group[]): ProcessRow[] =>
  groups.flatMap(({ members }) => members.map(({ row }) => row));

const endedGroups = ({ groups }: Account): Group[] =>
  [...groups.values()].filter(({ origin }) => !origin.live);

/** What is left of a session that has ended. A pane that another session also holds is not among it. */
export const remainsOf = (account: Account, session: SessionKey): Group[] =>
  endedGroups(account).filter(({ origin }) => origin.run === session.run || isSameSession(origin, session));

/** What a person chose for some of a session's members. Each takes all below it along. */
export type Choice = { spare?: ProcessIdentity[] | undefined; despiteDoubt?: ProcessIdentity[] | undefined };

/** Divides a session's members into those to signal, and those that stay: by choice, or for a doubt. */
export function chooseTargets(
  groups: Group[],
  { spare = [], despiteDoubt = [] }: Choice,
): Record<"targets" | "kept", Member[]> {
  const members = groups.flatMap((group) => group.members);
  const [spared, picked] = [spare, despiteDoubt].map((roots) => withDescendants(memberRows(groups), roots));
  const stays = ({ row, doubt }: Member) => spared?.has(row) || (doubt !== null && !picked?.has(row));
  return { targets: members.filter((member) => !stays(member)), kept: members.filter(stays) };
}

/** Why ending all strays leaves this one alone. It then goes only when it is named. */
export const whyOnlyByName = ({ origin }: Group, { doubt }: Member): string | null =>
  origin.isOurs ? doubt : "Its session was not one of this profile's.";

/** Those of the picked processes that are of that kind now. A stray takes the strays below it along. */
export function chooseProcesses(
  { groups }: Account,
  kind: ProcessIntent["kind"],
  picked: ProcessIdentity[],
): { group: Group; member: Member }[] {
  const ofKind = [...groups.values()].filter(
    (group) => isShown(group) && (group.origin.live ? "members" : "strays") === kind,
  );
  const reached = kind === "strays" ? [...withDescendants(memberRows(ofKind), picked)] : picked;
  const keys = new Set(reached.map(identityKey));
  return ofKind.flatMap((group) =>
    group.members.flatMap((member) => (keys.has(identityKey(member.row)) ? { group, member } : [])),
  );
}

export function withoutSpared(groups: Group[], spare: ProcessIdentity[]): Member[] {
  const spared = withDescendants(memberRows(groups), spare);
  return groups.flatMap(({ members }) => members).filter(({ row }) => !spared.has(row));
}
