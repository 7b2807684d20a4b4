import type { RunId } from "../../protocol/names.ts";
import type { Owner } from "../../protocol/status.ts";
import type { Project } from "../../protocol/workspace.ts";
import { type Claimant, isFresh } from "../sessions/claimants.ts";

export type Owned = { run: RunId; isBesideDaemon: boolean; project: Pick<Project, "id" | "open"> | null };

/** The one answer to who is responsible for a session. Null is nobody, which is read-only. */
export function resolveOwner(
  { run, isBesideDaemon, project }: Owned,
  claimants: Claimant[],
  now: number,
): { claimant: Claimant; basis: Owner["basis"] } | null {
  const fresh = claimants.filter((claimant) => isFresh(claimant, now));
  const rank = ({ activeProjectId, visible, heardAt }: Claimant) =>
    4 * Number(activeProjectId === project?.id) + 2 * Number(heardAt === null) + Number(visible);
  const windows = fresh.filter(({ kind }) => kind === "window").sort((a, b) => rank(b) - rank(a));

  const holder = windows.find(({ holds }) => holds.has(run));
  if (holder) return { claimant: holder, basis: "holds" };
  if (windows[0] && project?.open) return { claimant: windows[0], basis: "workspace" };
  const daemon = isBesideDaemon && fresh.find(({ kind }) => kind === "daemon");
  return daemon ? { claimant: daemon, basis: "daemon" } : null;
}
