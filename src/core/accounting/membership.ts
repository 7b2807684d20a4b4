import { indexBy } from "../../protocol/collections.ts";
import type { RunId } from "../../protocol/names.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { MemberRecord, Records, SessionRecord } from "../store/ledger.ts";
import type { Listings } from "../tmux/session.ts";
import { isSameSession, unstampedRun } from "../tmux/session-key.ts";
import { type Origin, Origins } from "./origins.ts";
import { STARTED_ELSEWHERE, sharedServiceKind } from "./shared-services.ts";

export type Member = {
  row: ProcessRow;
  leftTree: boolean;
  /** Its variables name another session. */
  isGuest: boolean;
  role: Exclude<MemberRecord["role"], "shared">;
  /** Why ending it may harm others, as a sentence. It then goes only if a person picks it. */
  doubt: string | null;
  /** It serves others at this moment. */
  isServing: boolean;
};
/** `kind` is null for what runs below a shared service. */
type SharedMember = { row: ProcessRow; kind: string | null; role: "shared" | "served" };

export type Group = { origin: Origin; members: Member[]; shared: SharedMember[] };

/** Every process stands in one place at most. */
export type Account = {
  /** The whole table, with what has no place. */
  rows: ProcessRow[];
  /** By run: every live session, and every ended one that something outlived. */
  groups: Map<RunId, Group>;
  tmux: ProcessRow[];
  moorage: ProcessRow[];
  /** By run: recorded sessions whose server is running where we cannot ask it. */
  hidden: Map<RunId, SessionRecord>;
};

type Place = {
  origin: Origin | null;
  inTree: boolean;
  /** It is a shared service, or runs below one. */
  shared: boolean;
  kind: string | null;
  isGuest?: boolean;
  part: "tmux" | "moorage" | null;
};

const NOWHERE: Place = { origin: null, inTree: false, shared: false, kind: null, part: null };

/** Decides which session each process belongs to. No process is ever claimed for its name. */
export function account(
  rows: ProcessRow[],
  listings: Listings,
  records: Records,
  selfPid: number | null,
): Account {
  const byPid = indexBy(rows, (row) => row.pid);
  const origins = new Origins(listings, records, byPid);
  const serverPids = new Set(
    Object.values(listings).map((listing) => (listing.ok ? listing.serverPid : null)),
  );
  const places = new Map<ProcessRow, Place>();
  /** Process sessions whose leader is gone, and a place known to lie within each. */
  const leaderless = new Map<number | null, Place>();

  /** A pid that is younger than the process is not the one that it knew. */
  const elder = (row: ProcessRow, pid: number | null) => {
    const other = pid && pid !== row.pid ? byPid.get(pid) : undefined;
    return other && other.start <= row.start ? other : null;
  };

  const recordOf = (row: ProcessRow): MemberRecord | null => {
    const record = records.members.get(row.pid);
    return record?.start === row.start && record.boot === row.boot ? record : null;
  };

  function judge(row: ProcessRow, parentRow: ProcessRow | null, leader: Place): Place {
    const parent = (parentRow && places.get(parentRow)) ?? NOWHERE;
    const pane = origins.ofPane(row.pid);
    if (pane) return { ...NOWHERE, origin: pane, inTree: true };
    if (serverPids.has(row.pid)) return { ...NOWHERE, part: "tmux" };

    const record = recordOf(row);
    // A service on the pane's own terminal is hung up on with it, so until then it is counted as a member.
    const onTerminal = parent.inTree && row.frontGroupId !== null;
    const kind = row.pid === selfPid ? "Moorage" : onTerminal ? null : sharedServiceKind(row);
    // In a pane that is newer than the listing. One of an ended session has lost its terminal.
    if (parent.part === "tmux" && !record && row.frontGroupId !== null) return { ...NOWHERE, part: "tmux" };
    const belowShared = parent.shared || (!parent.inTree && leader.shared);
    const shared = belowShared || kind !== null || (record?.role === "shared" && !parent.inTree);
    const part = row.pid === selfPid || parent.part === "moorage" ? ("moorage" as const) : null;
    const ownKind = belowShared ? null : kind;
    const marked = origins.ofMarkers(row);
    const placeIn = (origin: Origin | null): Place => {
      const isGuest = Boolean(marked && origin && marked !== origin && !isSameSession(marked, origin));
      return { origin, inTree: parent.inTree, shared, kind: ownKind, isGuest, part };
    };
    if (parent.inTree) return placeIn(parent.origin);

    const ofPane = origins.ofPane(row.leaderPid);
    const recorded = record && origins.ofRun(record.run);
    if (ofPane) return placeIn(ofPane);
    if (parentRow && !origins.mayAdopt(parentRow)) {
      if (parent.origin) return placeIn(parent.origin);
      // An editor that was already running hands the variables of the terminal that called it to all it starts.
      if (marked?.live || (marked && record?.role !== "member"))
        return { ...placeIn(marked), shared: true, kind: belowShared ? null : (kind ?? STARTED_ELSEWHERE) };
    }
    return placeIn(
      (marked?.live ? marked : null) ??
        recorded ??
        marked ??
        parent.origin ??
        leader.origin ??
        origins.ofTty(row.tty),
    );
  }

  /** Elders first, without recursion: a chain may be thousands deep, or loop if pids were reused mid-read. */
  function placeAll() {
    const entered = new Set<ProcessRow>();
    const stack = [...byPid.values()];
    for (let row = stack.at(-1); row; row = stack.at(-1)) {
      const parent = elder(row, row.parentPid);
      const leader = elder(row, row.leaderPid);
      if (!entered.has(row)) {
        entered.add(row);
        for (const each of [parent, leader]) if (each && !entered.has(each)) stack.push(each);
        continue;
      }
      stack.pop();
      if (places.has(row)) continue;
      const fellow = leader ? places.get(leader) : leaderless.get(row.leaderPid);
      places.set(row, judge(row, parent, fellow ?? NOWHERE));
    }
  }

  placeAll();
  // A process enters a process session only by being forked in it, so where a member led one, any
  // member that is still in it shows that its number has not been reused.
  for (const [row, { origin, shared }] of places) {
    if (!origin || shared || !row.leaderPid || byPid.has(row.leaderPid)) continue;
    if (records.members.get(row.leaderPid)?.run === origin.run)
      leaderless.set(row.leaderPid, { ...NOWHERE, origin });
  }
  if ([...places].some(([row, place]) => !place.origin && leaderless.has(row.leaderPid))) {
    places.clear();
    placeAll();
  }

  return collect(places, origins, recordOf);
}

function collect(
  places: Map<ProcessRow, Place>,
  origins: Origins,
  recordOf: (row: ProcessRow) => MemberRecord | null,
): Account {
  const emptyGroup = (origin: Origin): Group => ({ origin, members: [], shared: [] });
  const result: Account = {
    rows: [...places.keys()],
    groups: new Map(origins.live.map((origin) => [origin.run, emptyGroup(origin)])),
    tmux: [],
    moorage: [],
    hidden: origins.hidden(),
  };
  for (const [row, { origin, inTree, shared, kind, isGuest = false, part }] of places) {
    if (part) result[part === "moorage" && row.name.startsWith("tmux") ? "tmux" : part].push(row);
    if (!origin) continue;
    const group = result.groups.get(origin.run) ?? emptyGroup(origin);
    result.groups.set(origin.run, group);
    if (shared) group.shared.push({ row, kind, role: "shared" });
    else {
      const recorded = recordOf(row)?.role;
      const role = recorded && recorded !== "shared" ? recorded : "member";
      group.members.push({ row, leftTree: !inTree, isGuest, role, doubt: null, isServing: false });
    }
  }
  return result;
}

/** Other programs may keep sessions of other names on these sockets. Those are none of our business. */
export const isShown = ({ origin }: Group): boolean =>
  origin.name.startsWith("nt-") || origin.createdAt === null || origin.run !== unstampedRun(origin);
