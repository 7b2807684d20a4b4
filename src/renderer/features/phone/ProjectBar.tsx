import { FolderPlus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "../../../protocol/workspace.ts";
import { addTerminal } from "../../actions/start.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { useWorkspace } from "../../supervisor/context.ts";
import { IconButton } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";

type Props = { project: Project | undefined; machine: string; children: ReactNode };

/** The active project says where new terminals start, and whose machine the panel shows. */
export function ProjectBar({ project, machine, children }: Props) {
  const scope = useScope();
  const projects = useWorkspace((workspace) => workspace.projects);
  return (
    <div className="phone-project row">
      <select
        aria-label="Project"
        value={project?.id ?? ""}
        onChange={({ target }) => scope.navigation.showProject(target.value)}
      >
        {!project && <option value="">No project is open</option>}
        {projects.map(({ id, name, open }) => (
          <option key={id} value={id}>
            {open ? name : `${name} (closed)`}
          </option>
        ))}
      </select>
      <LinkMark machine={machine} iconOnly />
      {children}
      {project && (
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
