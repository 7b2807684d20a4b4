import { ChartLine, Columns3, PanelLeft, Plus, Search, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import { NewAgentMenu } from "../agents/NewAgentMenu.tsx";
import { Attention } from "../attention/Attention.tsx";
import { Board } from "../board/Board.tsx";
import { addTerminal } from "../canvas/actions.ts";
import { Canvas } from "../canvas/Canvas.tsx";
import { shortcutOf } from "../commands/shortcuts.ts";
import { useWindowCommands } from "../commands/use-window-commands.ts";
import { ReconnectingMark } from "../connection/ReconnectingMark.tsx";
import { SilentBanner } from "../connection/SilentSupervisor.tsx";
import { Conversations } from "../conversations/Conversations.tsx";
import { EndDialog } from "../ending/EndDialog.tsx";
import { MemoryPill } from "../memory/MemoryPill.tsx";
import { NoticeBanners } from "../notices/NoticeBanners.tsx";
import { ClosedProjects } from "../projects/ClosedProjects.tsx";
import { NoOpenProject } from "../projects/NoOpenProject.tsx";
import { ProjectTabs } from "../projects/ProjectTabs.tsx";
import { Sidebar } from "../sessions/Sidebar.tsx";
import { Strip } from "../strip/Strip.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { useActiveProject } from "../workspace/navigation.ts";
import { WelcomeFailure } from "../workspace/WelcomeFailure.tsx";
import { Sheets } from "./Sheets.tsx";
import { showSheet, toggleView, useViews } from "./views.ts";

export function Shell() {
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { sidebar, board } = useViews();
  useWindowCommands(project);

  return (
    <div className="shell">
      <header className="top-bar">
        <IconButton
          icon={PanelLeft}
          label="Sessions sidebar"
          keys={shortcutOf("sidebar")}
          aria-pressed={sidebar}
          onClick={() => toggleView("sidebar")}
        />
        <ProjectTabs machine={machine} />
        <ReconnectingMark />
        <Attention projectName={project?.name} />
        <ClosedProjects />
        <button
          type="button"
          className="button quiet"
          aria-label="Board"
          title="Board"
          aria-pressed={board}
          onClick={() => toggleView("board")}
        >
          <Columns3 /> <span className="when-wide">Board</span>
        </button>
        {project && <Conversations project={project} />}
        {project && <NewAgentMenu project={project} />}
        {project && (
          <button type="button" className="button" onClick={() => addTerminal(project.id)}>
            <Plus /> New terminal
          </button>
        )}
        <IconButton
          icon={Search}
          label="Command palette"
          keys={shortcutOf("palette")}
          onClick={() => showSheet({ kind: "palette" })}
        />
        <IconButton icon={ChartLine} label="History and log" onClick={() => showSheet({ kind: "history" })} />
        <IconButton
          icon={Settings}
          label="Settings"
          keys={shortcutOf("settings")}
          onClick={() => showSheet({ kind: "settings" })}
        />
      </header>
      <Strip />
      <SilentBanner />
      <WelcomeFailure />
      <NoticeBanners />
      <main className="stage">
        {sidebar && <Sidebar />}
        <div className="stage-view">
          {/* The board replaces the canvas, since a terminal left attached below it would count as watched. */}
          {board && <Board />}
          {!board &&
            (project ? <Canvas key={project.id} project={project} /> : <NoOpenProject machine={machine} />)}
          <MemoryPill key={machine} machine={machine} />
        </div>
      </main>
      <Sheets machine={machine} />
      <EndDialog />
    </div>
  );
}
