import { withDescendants } from "../../protocol/family.ts";
import { sumOrNull } from "../../protocol/format.ts";
import type { Memory } from "../../protocol/memory.ts";
import type { RunId } from "../../protocol/names.ts";
import type { Breakdown, Process, Session, SharedService, Stray } from "../../protocol/sessions.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { displayCommand } from "./mask.ts";
import { type Account, type Group, isShown, type Member } from "./membership.ts";
import { isPlainShell, programOf } from "./programs.ts";
import { whyOnlyByName } from "./targets.ts";

export type Holdings = Pick<
  Session,
  "memoryBytes" | "rssBytes" | "swapBytes" | "childCount" | "busy" | "ports" | "processes" | "sharedServices"
>;

const UNMEASURED: Holdings = {
  memoryBytes: null,
  rssBytes: null,
  swapBytes: null,
  childCount: null,
  busy: true,
  ports: null,
  processes: null,
  sharedServices: [],
};

export const largestFirst = (a: { memoryBytes: number | null }, b: { memoryBytes: number | null }): number =>
  (b.memoryBytes ?? -1) - (a.memoryBytes ?? -1);

export const memoryOf = (rows: ProcessRow[]): number | null => sumOrNull(rows.map((row) => row.memoryBytes));

function describeMember({ row, leftTree, doubt }: Member): Process {
  const { boot, pid, start, parentPid, memoryBytes, startedAt, ports } = row;
  return {
    boot,
    pid,
    start,
    parentPid,
    command: displayCommand(row),
    program: programOf(row),
    memoryBytes,
    startedAt,
    ports,
    leftTree,
    doubt,
  };
}

const servedPorts = ({ shared }: Group, service: ProcessRow): number[] => {
  const rows = withDescendants(
    shared.flatMap(({ row, role }) => (role === "served" ? row : [])),
    [service],
  );
  return [...new Set([...rows].flatMap(({ ports }) => ports ?? []))];
};

const sharedServicesOf = (group: Group): SharedService[] =>
  group.shared.flatMap(({ row, kind }) =>
    kind ? [{ pid: row.pid, command: displayCommand(row), kind, ports: servedPorts(group, row) }] : [],
  );

/** What a live session holds. `counted` tells whether a pid was seen in any session. */
export function holdingsOf(group: Group | undefined, counted: (pid: number) => boolean): Holdings {
  if (!group?.origin.live || group.origin.live.hasUnreadablePane) return UNMEASURED;
  const panePids = group.origin.live.panes.map((pane) => pane.pid);
  if (panePids.length > 0 && !panePids.some(counted)) return UNMEASURED;

  const rows = group.members.map(({ row }) => row);
  const children = rows.filter((row) => !panePids.includes(row.pid));
  const portsRead = rows.length === 0 || rows.some((row) => row.ports);
  return {
    memoryBytes: memoryOf(rows),
    rssBytes: sumOrNull(rows.map((row) => row.rssBytes)),
    swapBytes: sumOrNull(rows.map((row) => row.swapBytes)),
    childCount: children.length,
    busy: children.length > 0 || group.shared.length > 0 || !rows.every(isPlainShell),
    ports: portsRead ? [...new Set(rows.flatMap((row) => row.ports ?? []))].sort((a, b) => a - b) : null,
    processes: group.members.map(describeMember).sort(largestFirst),
    sharedServices: sharedServicesOf(group),
  };
}

type Titles = ReadonlyMap<RunId, string>;

const outliving = ({ groups }: Account, titles: Titles, isServing: boolean): Stray[] =>
  [...groups.values()]
    .filter((group) => !group.origin.live && isShown(group))
    .flatMap((group) => {
      const { name: session, run, isOurs: ours } = group.origin;
      return group.members
        .filter((member) => member.isServing === isServing)
        .map((member) => ({
          ...describeMember(member),
          doubt: whyOnlyByName(group, member),
          session,
          title: titles.get(run) ?? null,
          run,
          ours,
        }));
    })
    .sort(largestFirst);

export const straysOf = (account: Account, titles: Titles): Stray[] => outliving(account, titles, false);

/** What has outlived its session, and has a client elsewhere just now. */
export const servicesOf = (account: Account, titles: Titles): Stray[] => outliving(account, titles, true);

export function breakdownOf(
  { groups, tmux, moorage }: Account,
  memory: Memory,
  outside: ProcessRow[] | null,
): Breakdown {
  // A process that could not be measured stays within "everything else".
  const sum = (rows: ProcessRow[]) => rows.reduce((bytes, row) => bytes + (row.memoryBytes ?? 0), 0);
  const shown = [...groups.values()].filter(isShown);
  const members = (some: Group[]) => some.flatMap((group) => group.members.map(({ row }) => row));
  const parts = {
    sessionBytes: sum(members(shown.filter((group) => group.origin.live))),
    strayBytes: sum(members(shown.filter((group) => !group.origin.live))),
    outsideBytes: outside && sum(outside),
    tmuxBytes: sum(tmux),
    moorageBytes: sum(moorage),
  };
  const known = Object.values(parts).reduce((all: number, bytes) => all + (bytes ?? 0), 0);
  return { ...parts, otherBytes: Math.max(0, memory.totalBytes - memory.availableBytes - known) };
}
