import type { Project } from "../../protocol/workspace.ts";
import { keyOfScope, useInEachScope, useScopes } from "./context.tsx";
import type { Scope } from "./scope.ts";

/** `label` is its name, with the relay that it is from. */
export type ListedProject = { key: string; scope: Scope; project: Project; label: string };

export const projectKeyOf = (scope: Scope, projectId: string): string => `${keyOfScope(scope)} ${projectId}`;

/** The projects of every supervisor, in the order of their tabs. */
export function useJoinedProjects(): ListedProject[] {
  const lists = useInEachScope(
    ({ supervisor }) => supervisor.workspace,
    ({ projects }) => projects,
  );
  return useScopes(({ all }) => all).flatMap((scope, index) => {
    const { relay } = scope.supervisor;
    return (lists[index] ?? []).map((project) => ({
      key: projectKeyOf(scope, project.id),
      scope,
      project,
      label: relay ? `${project.name} on ${relay.destination}` : project.name,
    }));
  });
}
