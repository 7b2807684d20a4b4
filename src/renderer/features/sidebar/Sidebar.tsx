import { ChevronRight } from "lucide-react";
import type { Claim } from "../../../protocol/sessions.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { UnlistedMachines } from "../../parts/machine.tsx";
import { useStatuses, useWorkspace } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { StatusRow } from "./StatusRow.tsx";
import "./sidebar.css";

const WITHOUT_PROJECT: [Claim, string][] = [
  ["orphan", "Orphans"],
  ["other-app", "Other apps"],
  ["unknown", "Claim unknown"],
  ["node", "Other nodes"],
];

type Group = { key: string; title: string; statuses: Status[] };

/** Projects in tab order, then what has none. Every session is in exactly one group. */
function groupsOf(all: Status[], projects: Project[]): Group[] {
  const projectIds = new Set<string | null>(projects.map(({ id }) => id));
  const rest = all.filter(({ projectId }) => !projectIds.has(projectId));
  return [
    ...projects.map(({ id, name, open }) => ({
      key: `project/${id}`,
      title: open ? name : `${name} (closed)`,
      statuses: all.filter(({ projectId }) => projectId === id),
    })),
    ...WITHOUT_PROJECT.map(([key, title]) => ({
      key,
      title,
      statuses: rest.filter(({ claim }) => claim === key),
    })),
  ].filter(({ statuses }) => statuses.length > 0);
}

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
