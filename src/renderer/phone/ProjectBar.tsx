import { FolderPlus, Plus } from "lucide-react";
import type { Project } from "../../protocol/workspace.ts";
import { NewAgentMenu } from "../agents/NewAgentMenu.tsx";
import { addTerminal } from "../canvas/actions.ts";
import { LinkMark } from "../machines/LinkMark.tsx";
import { NewProjectDialog } from "../projects/NewProjectDialog.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { showProject } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";

/** The active project says where new terminals start, and whose machine the panel shows. */
export function ProjectBar({ project, machine }: { project: Project | undefined; machine: string }) {
  const projects = useWorkspace((workspace) => workspace.projects);
  return (
    <div className="phone-project">
      <select
        aria-label="Project"
        value={project?.id ?? ""}
        onChange={({ target }) => showProject(target.value)}
      >
        {!project && <option value="">No project is open</option>}
        {projects.map(({ id, name, open }) => (
          <option key={id} value={id}>
            {open ? name : `${name} (closed)`}
          </option>
        ))}
      </select>
      <LinkMark machine={machine} iconOnly />
      {project && <NewAgentMenu project={project} />}
      {project && <IconButton icon={Plus} label="New terminal" onClick={() => addTerminal(project.id)} />}
      <NewProjectDialog machine={machine}>
        <IconButton icon={FolderPlus} label="New project" />
      </NewProjectDialog>
    </div>
  );
}
