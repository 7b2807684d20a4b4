import { FolderOpen, Plus } from "lucide-react";
import { useRef } from "react";
import { useIsViewer, useWorkspace } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { EachScope, useNavigation, useScope, useScopes } from "../../window/context.tsx";
import { tabsOf } from "../../window/scopes.ts";
import { AllProjects } from "./AllProjects.tsx";
import { ProjectTab } from "./ProjectTab.tsx";
import { RelayTab } from "./RelayTab.tsx";
import "./projects.css";

export function ProjectTabs() {
  const { sheet } = useScope();
  const strip = useRef<HTMLUListElement>(null);
  return (
    <nav className="project-tabs row" aria-label="Projects">
      <ul ref={strip} onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy({ left: deltaY })}>
        <EachScope>
          <TabsOfScope />
        </EachScope>
      </ul>
      <AllProjects strip={strip} />
      <IconButton icon={Plus} label="New project" onClick={() => sheet.show({ kind: "new-project" })} />
    </nav>
  );
}

function TabsOfScope() {
  const scope = useScope();
  const isInFront = useScopes(({ front }) => front === scope);
  const projects = useWorkspace((workspace) => workspace.projects);
  const activeProjectId = useNavigation((navigation) => navigation.activeProjectId);
  return tabsOf(scope, projects).map((project) =>
    project ? (
      <ProjectTab key={project.id} project={project} active={isInFront && project.id === activeProjectId} />
    ) : (
      <RelayTab key="" active={isInFront} />
    ),
  );
}

export function NoOpenProject() {
  const { sheet, supervisor } = useScope();
  const anyClosed = useWorkspace(({ projects }) => projects.length > 0);
  const where = supervisor.relay?.destination;
  if (useIsViewer())
    return <Placeholder size="large" icon={FolderOpen} title={`${where} shows you no project`} />;
  const text = anyClosed
    ? "Closed projects keep their sessions running. Reopen one from the top right, or start another."
    : "A project is a folder with a canvas of terminals.";
  const title = where ? `${where} has no project yet` : "No project is open";
  return (
    <Placeholder size="large" icon={FolderOpen} title={title} text={text}>
      <Button look="primary" onClick={() => sheet.show({ kind: "new-project" })}>
        Choose a folder
      </Button>
    </Placeholder>
  );
}
