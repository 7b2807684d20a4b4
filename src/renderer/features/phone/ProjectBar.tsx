import { FolderPlus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "../../../protocol/workspace.ts";
import { addTerminal } from "../../actions/start.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { useMayChange } from "../../supervisor/context.ts";
import { IconButton } from "../../ui/Button.tsx";
import { keyOfScope, useInEachScope, useScope, useScopes } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

type Props = { project: Project | undefined; machine: string; children: ReactNode };

const optionOf = (scope: Scope, project?: Project) => `${project?.id ?? ""} ${keyOfScope(scope)}`.trimEnd();

function choicesOf(scope: Scope, projects: Project[]) {
  const {
    navigation,
    supervisor: { relay, names },
  } = scope;
  if (relay && projects.length === 0)
    return [{ value: optionOf(scope), label: relay.destination, show: navigation.comeToFront }];
  return projects.map((project) => ({
    value: optionOf(scope, project),
    label: `${names.getState().project(project)}${relay ? ` on ${relay.destination}` : ""}${project.open ? "" : " (closed)"}`,
    show: () => navigation.showProject(project.id),
  }));
}

/** The active project says where new terminals start, and whose machine the panel shows. */
export function ProjectBar({ project, machine, children }: Props) {
  const scope = useScope();
  const all = useScopes((scopes) => scopes.all);
  const choices = useInEachScope(
    ({ supervisor }) => supervisor.workspace,
    ({ projects }) => projects,
  ).flatMap((projects, index) => choicesOf(all[index] ?? scope, projects));
  const mayChange = useMayChange();
  return (
    <div className="phone-project row" data-relay={scope.supervisor.relay !== null}>
      <select
        aria-label="Project"
        value={optionOf(scope, project)}
        onChange={({ target }) => choices.find(({ value }) => value === target.value)?.show()}
      >
        {!project && !scope.supervisor.relay && <option value="">No project is open</option>}
        {choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <LinkMark machine={machine} iconOnly />
      {children}
      {project && mayChange && (
        <IconButton icon={Plus} label="New terminal" onClick={() => addTerminal(scope, project.id)} />
      )}
      <IconButton
        icon={FolderPlus}
        label="New project"
        onClick={() => scope.sheet.show({ kind: "new-project" })}
      />
    </div>
  );
}
