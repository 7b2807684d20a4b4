import { ChevronRight } from "lucide-react";
import type { Claim } from "../../../protocol/sessions.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { StatusRow } from "../../parts/StatusRow.tsx";
import { useMachines, useStatuses, useSupervisor, useWorkspace } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import type { Status } from "../../supervisor/status.ts";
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

/** What a list of sessions leaves out, so that it does not pass for all there is. */
function UnlistedMachines() {
  const supervisor = useSupervisor();
  const down = useMachines().filter(isDown);
  if (down.length === 0) return null;
  const names = new Intl.ListFormat("en").format(down.map(({ id }) => supervisor.nameOfMachine(id)));
  return (
    <p className="list-remark">Not connected to {names}. Sessions there that have no node are not listed.</p>
  );
}
