import type { Owner } from "../../protocol/status.ts";
import type { Project } from "../../protocol/workspace.ts";

/** A window or a daemon, as the resolver sees it. */
export type Claimant = {
  kind: Owner["kind"];
  pid: number;
  /** The lives of the sessions that it has on screen. */
  holds: ReadonlySet<string>;
  visible: boolean;
  activeProjectId: string | null;
  /** A daemon's last heartbeat, or when a window's connection dropped. Null for a window that is connected. */
  heardAt: number | null;
};

export type Owned = { life: string; isLocal: boolean; project: Pick<Project, "id" | "open"> | null };

/** For a daemon that is three heartbeats late, and for a window that is being reloaded. */
const FRESH_MS = { daemon: 6000, window: 8000 };
export const HEARTBEAT_MS = 2000;

export const isFresh = ({ kind, heardAt }: Claimant, now: number): boolean =>
  heardAt === null || Math.abs(now - heardAt) < FRESH_MS[kind];

/** The one answer to who is responsible for a session. Null is nobody, which is read-only. */
export function resolveOwner<Each extends Claimant>(
  { life, isLocal, project }: Owned,
  claimants: Each[],
  now: number,
): { claimant: Each; basis: Owner["basis"] } | null {
  const fresh = claimants.filter((claimant) => isFresh(claimant, now));
  const rank = ({ activeProjectId, visible, heardAt }: Claimant) =>
    4 * Number(activeProjectId === project?.id) + 2 * Number(heardAt === null) + Number(visible);
  const windows = fresh.filter(({ kind }) => kind === "window").sort((a, b) => rank(b) - rank(a));

  const holder = windows.find(({ holds }) => holds.has(life));
  if (holder) return { claimant: holder, basis: "holds" };
  if (windows[0] && project?.open) return { claimant: windows[0], basis: "workspace" };
  const daemon = isLocal && fresh.find(({ kind }) => kind === "daemon");
  return daemon ? { claimant: daemon, basis: "daemon" } : null;
}
