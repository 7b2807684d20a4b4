import { ChevronRight } from "lucide-react";
import { UnlistedMachines } from "../machines/UnlistedMachines.tsx";
import { useWorkspace } from "../workspace/workspace.ts";
import { groupsOf } from "./groups.ts";
import { StatusRow } from "./StatusRow.tsx";
import { useStatuses } from "./statuses.ts";

export function Sidebar() {
  const all = useStatuses((statuses) => statuses.all);
  const loaded = useStatuses((statuses) => statuses.loaded);
  const projects = useWorkspace((workspace) => workspace.projects);
  return (
    <aside className="sidebar" aria-label="Sessions">
      {all.length === 0 && <p className="list-remark">{loaded ? "No sessions." : "Reading sessions…"}</p>}
      <UnlistedMachines />
      {groupsOf(all, projects).map(({ key, title, statuses }) => (
        <details key={key} open>
          <summary className="list-heading">
            <ChevronRight />
            <span className="truncate">{title}</span> <span className="figure">{statuses.length}</span>
          </summary>
          <ul aria-label={title}>
            {statuses.map((status) => (
              <StatusRow key={status.id} status={status} />
            ))}
          </ul>
        </details>
      ))}
    </aside>
  );
}
