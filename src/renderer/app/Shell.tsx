import { Plus } from "lucide-react";
import { useEffect } from "react";
import { LOCAL } from "../../protocol/places.ts";
import { addTerminal } from "../canvas/actions.ts";
import { Canvas } from "../canvas/Canvas.tsx";
import { ReconnectingMark } from "../connection/ReconnectingMark.tsx";
import { EndDialog } from "../ending/EndDialog.tsx";
import { MemoryPill } from "../memory/MemoryPill.tsx";
import { NoticeBanners } from "../notices/NoticeBanners.tsx";
import { ClosedProjects } from "../projects/ClosedProjects.tsx";
import { NoOpenProject } from "../projects/NoOpenProject.tsx";
import { ProjectTabs } from "../projects/ProjectTabs.tsx";
import { useActiveProject } from "../workspace/navigation.ts";
import { WelcomeFailure } from "../workspace/WelcomeFailure.tsx";

export function Shell() {
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const projectName = project?.name;

  useEffect(() => {
    document.title = projectName ? `${projectName} – Moorage` : "Moorage";
  }, [projectName]);

  return (
    <div className="shell">
      <header className="top-bar">
        <ProjectTabs machine={machine} />
        <ReconnectingMark />
        <ClosedProjects />
        {project && (
          <button type="button" className="button" onClick={() => addTerminal(project.id)}>
            <Plus /> New terminal
          </button>
        )}
      </header>
      <WelcomeFailure />
      <NoticeBanners />
      <main className="stage">
        {project ? <Canvas key={project.id} project={project} /> : <NoOpenProject machine={machine} />}
        <MemoryPill key={machine} machine={machine} />
      </main>
      <EndDialog />
    </div>
  );
}
