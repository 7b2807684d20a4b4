import { ChevronRight } from "lucide-react";
import { groupBy } from "../../../protocol/collections.ts";
import type { Claim } from "../../../protocol/sessions.ts";
import { UnlistedMachines } from "../../parts/machine.tsx";
import { keyOfScope, ScopeProvider } from "../../window/context.tsx";
import { type ListedProject, projectKeyOf, useJoinedProjects } from "../../window/joined-projects.ts";
import { type Listed, useAreSessionsRead, useJoinedSessions } from "../../window/joined-sessions.ts";
import { StatusRow } from "./StatusRow.tsx";
import "./sidebar.css";

const WITHOUT_PROJECT: [Claim, string][] = [
  ["orphan", "Orphans"],
  ["other-app", "Other apps"],
  ["unknown", "Claim unknown"],
  ["node", "Other nodes"],
];

type Group = { key: string; title: string; sessions: Listed[] };

/** Projects in tab order, then what has none. Every session is in exactly one group. */
function groupsOf(all: Listed[], projects: ListedProject[]): Group[] {
  const known = new Set(projects.map(({ key }) => key));
  const groups = groupBy(all, ({ scope, status }) => {
    const key = projectKeyOf(scope, status.projectId ?? "");
    return known.has(key) ? key : status.claim;
  });
  const titles = projects.map(
    ({ key, label, project }) => [key, project.open ? label : `${label} (closed)`] as const,
  );
  return [...titles, ...WITHOUT_PROJECT].flatMap(([key, title]) => {
    const sessions = groups.get(key);
    return sessions ? { key, title, sessions } : [];
  });
}

export function Sidebar() {
  const all = useJoinedSessions();
  const loaded = useAreSessionsRead();
  const projects = useJoinedProjects();
  return (
    <aside className="sidebar" aria-label="Sessions">
      {all.length === 0 && <p className="list-remark">{loaded ? "No sessions." : "Reading sessions…"}</p>}
      <UnlistedMachines />
      {groupsOf(all, projects).map(({ key, title, sessions }) => (
        <details key={key} open>
          <summary className="list-heading">
            <ChevronRight />
            <span className="truncate" title={title}>
              {title}
            </span>{" "}
            <span className="figure">{sessions.length}</span>
          </summary>
          <ul aria-label={title}>
            {sessions.map(({ scope, status }) => (
              <ScopeProvider key={`${keyOfScope(scope)} ${status.id}`} scope={scope}>
                <StatusRow status={status} />
              </ScopeProvider>
            ))}
          </ul>
        </details>
      ))}
    </aside>
  );
}
