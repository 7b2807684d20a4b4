import { Bell, BellOff, Hand } from "lucide-react";
import type { Project } from "../../../protocol/workspace.ts";
import { useIsViewer, useStatuses } from "../../supervisor/context.ts";
import { needsYou, type Status } from "../../supervisor/status.ts";

/** A viewer can neither answer nor clear a mark. */
function useCount(projectId: string, counts: (status: Status) => unknown): number {
  const isViewer = useIsViewer();
  return useStatuses(({ all }) =>
    isViewer ? 0 : all.filter((status) => status.projectId === projectId && counts(status)).length,
  );
}

/** What waits for the user in a project: how many need them, or else how many are unread. */
export function TabMarks({ project: { id, muted } }: { project: Project }) {
  const [asking, unread] = [useCount(id, needsYou), useCount(id, (status) => status.unread)];
  const label = asking ? `${asking} ${asking === 1 ? "needs" : "need"} you` : `${unread} unread`;
  return (
    <>
      {Boolean(asking || unread) && (
        <span
          className="tab-count figure"
          data-asking={Boolean(asking)}
          role="img"
          aria-label={label}
          title={label}
        >
          {asking ? <Hand /> : <Bell />}
          {asking || unread}
        </span>
      )}
      {muted && (
        <span className="tab-count muted" role="img" aria-label="Muted" title="Muted">
          <BellOff />
        </span>
      )}
    </>
  );
}
