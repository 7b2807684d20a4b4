import { groupBy, indexBy } from "../../protocol/collections.ts";
import type { OpenSocket } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Group, Member } from "./membership.ts";
import { isPlainShell, programOf } from "./programs.ts";
import { startsPrograms } from "./shared-services.ts";

/** Members that a hang-up may not reach, and that belong together: one with all that it started. */
type Cluster = { root: Member; members: Member[] };

/** What the sockets of one session's members say. `failed` if they could not be read. */
export type Sockets = OpenSocket[] | "unread" | "failed";

/** A job in the background may have been given `nohup` or `disown`. */
const isAway = ({ row, leftTree }: Member) =>
  leftTree || row.frontGroupId === null || (row.groupId !== row.frontGroupId && !isPlainShell(row));

const hasOwnTerminal = ({ row, leftTree }: Member) =>
  leftTree && row.leaderPid === row.pid && row.frontGroupId !== null;

/** A job whose parent has gone stays with the leader of its process session. */
function clustersOf({ members, origin }: Group): Cluster[] {
  const panes = new Set(origin.live?.panes.map(({ pid }) => pid));
  const away = members.filter((member) => isAway(member) && !panes.has(member.row.pid));
  if (away.length === 0) return [];
  const byPid = indexBy(members, ({ row }) => row.pid);
  const below = groupBy(members, ({ row }) => (byPid.has(row.parentPid) ? row.parentPid : row.leaderPid));
  const unplaced = new Set(members);
  return away
    .sort((a, b) => a.row.start - b.row.start || a.row.pid - b.row.pid)
    .flatMap((root) => {
      if (!unplaced.delete(root)) return [];
      const cluster = [root];
      for (const { row } of cluster)
        for (const next of below.get(row.pid) ?? []) if (unplaced.delete(next)) cluster.push(next);
      return { root, members: cluster };
    });
}

/** The processes whose sockets can show that they serve others. */
export const mayServe = (group: Group): ProcessRow[] =>
  clustersOf(group).flatMap(({ members }) => members.map(({ row }) => row));

/** Connections whose client is not among those sockets. */
export function withClientElsewhere(sockets: OpenSocket[]): OpenSocket[] {
  const ids = new Set(sockets.map(({ id }) => id));
  const peers = new Set(sockets.map(({ peer }) => peer));
  return sockets.filter(
    ({ role, id, peer }) => role === "accepted" && !ids.has(peer ?? "") && !peers.has(id),
  );
}

/** A TCP client may be only a browser that looks at this session's dev server, so it gives a doubt and no more. */
const SERVICES = {
  unix: { kind: "a server with a client elsewhere", role: "served" },
  guests: { kind: "a runner of another session's work", role: "served" },
  tcp: { kind: "a server with a client elsewhere", role: "reached" },
} as const;

/** What a cluster is, if it serves others at this moment. */
function serviceIn({ root, members }: Cluster, serving: OpenSocket[]) {
  const pids = new Set(members.map(({ row }) => row.pid));
  const families = new Set(serving.flatMap(({ pid, family }) => (pids.has(pid) ? family : [])));
  if (families.has("unix")) return SERVICES.unix;
  if (members.some((member) => member.isGuest && member !== root)) return SERVICES.guests;
  return families.has("tcp") ? SERVICES.tcp : null;
}

/** Why a cluster that has left the tree may serve others, although none is seen. */
function doubtAbout({ root, members }: Cluster, group: Group, sockets: Sockets): string | null {
  const { row } = root;
  if (members.some(hasOwnTerminal))
    return "It has terminals of its own, as an editor does, and other work may run in them.";
  // What is still on the pane's terminal was put in the background there, and did not make itself a daemon.
  if (row.frontGroupId !== null) return null;

  if (sockets === "failed") return "Whether it serves others could not be read.";
  const pids = new Set(members.map((member) => member.row.pid));
  const listeners =
    sockets === "unread" ? [] : sockets.filter(({ pid, role }) => pids.has(pid) && role !== "other");
  if (listeners.some(({ family }) => family === "unix"))
    return "It is a daemon that other programs can reach through its socket.";
  if (listeners.length > 0 && row.markers && members.some((member) => !member.row.markers))
    return "It is a server, and whose work runs below it cannot be told.";

  // The shell that started it has gone, and with it the sign of whose terminal that was.
  if (group.members.some((member) => member.row.pid === row.leaderPid)) return null;
  const host =
    group.shared.find(({ kind, row: other }) => startsPrograms(kind) && other.start <= row.start) ??
    group.members.find(hasOwnTerminal);
  return host
    ? `It may have been started through ${programOf(host.row)} (pid ${host.row.pid}), which serves more than this session.`
    : null;
}

/**
 * Goes by evidence: who is connected to what has left the terminal, and whose work runs below it. A daemon that
 * serves others becomes a shared service. It stays a member, with a doubt, while that is unclear or it still has the
 * pane's terminal, and so it does once its session has ended, or nothing would show it.
 */
export function weighServices(group: Group, sockets: Sockets): Group {
  const clusters = clustersOf(group);
  if (clusters.length === 0) return group;
  const serving = Array.isArray(sockets) ? withClientElsewhere(sockets) : [];
  const members = new Map(group.members.map((member) => [member.row, member]));
  const shared = [...group.shared];

  for (const cluster of clusters) {
    const { root } = cluster;
    const now = serviceIn(cluster, serving);
    const roles = [now?.role, ...cluster.members.map(({ role }) => role)];
    const role = (["served", "reached"] as const).find((each) => roles.includes(each)) ?? "member";
    const kind = now?.kind ?? (role === "member" ? null : "a server that has had a client elsewhere");
    const doubt = kind ? `It is ${kind}.` : root.leftTree ? doubtAbout(cluster, group, sockets) : null;
    const isDaemon = root.leftTree && (root.row.frontGroupId === null || hasOwnTerminal(root));
    for (const member of doubt ? cluster.members : []) {
      const { row } = member;
      if (role === "served" && isDaemon && group.origin.live) {
        members.delete(row);
        shared.push({ row, kind: member === root ? kind : null, role });
      } else members.set(row, { ...member, doubt, role, isServing: now !== null });
    }
  }
  return { origin: group.origin, members: [...members.values()], shared };
}
