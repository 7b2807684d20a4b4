import { Plus } from "lucide-react";
import { IconButton } from "../ui/IconButton.tsx";
import { useNavigation } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { NewProjectDialog } from "./NewProjectDialog.tsx";
import { ProjectTab } from "./ProjectTab.tsx";
import "./projects.css";

export function ProjectTabs({ machine }: { machine: string }) {
  const projects = useWorkspace((workspace) => workspace.projects);
  const activeProjectId = useNavigation((navigation) => navigation.activeProjectId);
  return (
    <nav className="project-tabs" aria-label="Projects">
      <ul onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy({ left: deltaY })}>
        {projects
          .filter((project) => project.open)
          .map((project) => (
            <ProjectTab key={project.id} project={project} active={project.id === activeProjectId} />
          ))}
      </ul>
      <NewProjectDialog machine={machine} command="new-project">
        <IconButton icon={Plus} label="New project" />
      </NewProjectDialog>
    </nav>
  );
}
