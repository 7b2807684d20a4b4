import type { Project } from "../../protocol/workspace.ts";
import { keyOfScope, useInEachScope, useScopes } from "./context.tsx";
import type { Scope } from "./scope.ts";

/** `name` tells it from its namesakes, and `label` adds the relay that it is from. */
export type ListedProject = { key: string; scope: Scope; project: Project; name: string; label: string };

export const projectKeyOf = (scope: Scope, projectId: string): string => `${keyOfScope(scope)} ${projectId}`;

/** The projects of every supervisor, in the order of their tabs. */
export function useJoinedProjects(): ListedProject[] {
  const lists = useInEachScope(
    ({ supervisor }) => supervisor.workspace,
    ({ projects }) => projects,
  );
  const names = useInEachScope(({ supervisor }) => supervisor.names);
  return useScopes(({ all }) => all).flatMap((scope, index) => {
    const { relay } = scope.supervisor;
    return (lists[index] ?? []).map((project) => {
      const name = names[index]?.project(project) ?? project.name;
      const label = relay ? `${name} on ${relay.destination}` : name;
      return { key: projectKeyOf(scope, project.id), scope, project, name, label };
    });
  });
}
