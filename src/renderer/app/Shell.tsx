import { ChartLine, Columns3, PanelLeft, Plus, Search, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import { addTerminal } from "../actions/start.ts";
import { NewAgentMenu } from "../features/agents/NewAgentMenu.tsx";
import { Attention } from "../features/attention/Attention.tsx";
import { Board } from "../features/board/Board.tsx";
import { Canvas } from "../features/canvas/Canvas.tsx";
import { ReconnectingMark, SilentBanner, WelcomeFailure } from "../features/connection/connection-states.tsx";
import { Conversations, RecentlyEnded } from "../features/conversations/Conversations.tsx";
import { FreeSheet } from "../features/free/FreeSheet.tsx";
import { MemoryPill } from "../features/memory/MemoryPill.tsx";
import { NoticeBanners } from "../features/notices/NoticeBanners.tsx";
import { ClosedProjects } from "../features/projects/ClosedProjects.tsx";
import { NoOpenProject, ProjectTabs } from "../features/projects/ProjectTabs.tsx";
import { Sidebar } from "../features/sidebar/Sidebar.tsx";
import { Strip } from "../features/strip/Strip.tsx";
import { CommandButton } from "../parts/buttons.tsx";
import { Button, ShrinkingButton } from "../ui/Button.tsx";
import { useActiveProject, useScope, useViews } from "../window/context.tsx";
import { Dialogs } from "./Dialogs.tsx";
import { useWindowCommands } from "./use-window-commands.ts";

export function Shell() {
  const scope = useScope();
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { sidebar, board } = useViews();
  const toggleBoard = () => scope.views.toggle("board");
  useWindowCommands(project);

  return (
    <div className="shell column">
      <header className="top-bar row">
        <CommandButton command="sidebar" icon={PanelLeft} label="Sessions sidebar" aria-pressed={sidebar} />
        <ProjectTabs />
        <ReconnectingMark />
        <Attention projectName={project?.name} />
        <ClosedProjects />
        <ShrinkingButton icon={Columns3} label="Board" aria-pressed={board} onClick={toggleBoard} />
        {project && <Conversations project={project} />}
        {project && <NewAgentMenu project={project} />}
        {project && (
          <Button onClick={() => addTerminal(scope, project.id)}>
            <Plus /> New terminal
          </Button>
        )}
        <CommandButton command="palette" icon={Search} />
        <CommandButton command="history" icon={ChartLine} />
        <CommandButton command="settings" icon={Settings} />
      </header>
      <Strip>
        <RecentlyEnded />
      </Strip>
      <SilentBanner />
      <WelcomeFailure />
      <NoticeBanners />
      <main className="stage">
        {sidebar && <Sidebar />}
        <div className="stage-view">
          {/* The board replaces the canvas, since a terminal left attached below it would count as watched. */}
          {board && <Board />}
          {!board && (project ? <Canvas key={project.id} project={project} /> : <NoOpenProject />)}
          <MemoryPill key={machine} machine={machine} FreeSheet={FreeSheet} />
        </div>
      </main>
      <Dialogs machine={machine} />
    </div>
  );
}
