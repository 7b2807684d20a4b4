import { FolderOpen, Plus } from "lucide-react";
import { useWorkspace } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useNavigation, useScope } from "../../window/context.tsx";
import { ProjectTab } from "./ProjectTab.tsx";
import "./projects.css";

export function ProjectTabs() {
  const { sheet } = useScope();
  const projects = useWorkspace((workspace) => workspace.projects);
  const activeProjectId = useNavigation((navigation) => navigation.activeProjectId);
  return (
    <nav className="project-tabs row" aria-label="Projects">
      <ul onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy({ left: deltaY })}>
        {projects
          .filter((project) => project.open)
          .map((project) => (
            <ProjectTab key={project.id} project={project} active={project.id === activeProjectId} />
          ))}
      </ul>
      <IconButton icon={Plus} label="New project" onClick={() => sheet.show({ kind: "new-project" })} />
    </nav>
  );
}

export function NoOpenProject() {
  const { sheet } = useScope();
  const anyClosed = useWorkspace(({ projects }) => projects.length > 0);
  const text = anyClosed
    ? "Closed projects keep their sessions running. Reopen one from the top right, or start another."
    : "A project is a folder with a canvas of terminals.";
  return (
    <Placeholder size="large" icon={FolderOpen} title="No project is open" text={text}>
      <Button look="primary" onClick={() => sheet.show({ kind: "new-project" })}>
        Choose a folder
      </Button>
    </Placeholder>
  );
}
