import type { Claim } from "../../protocol/sessions.ts";
import type { Project } from "../../protocol/workspace.ts";
import type { Status } from "./status.ts";

const WITHOUT_PROJECT: [Claim, string][] = [
  ["orphan", "Orphans"],
  ["other-app", "Other apps"],
  ["unknown", "Claim unknown"],
  ["node", "Other nodes"],
];

type Group = { key: string; title: string; statuses: Status[] };

/** Projects in tab order, then what has none. Every session is in exactly one group. */
export function groupsOf(all: Status[], projects: Project[]): Group[] {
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
