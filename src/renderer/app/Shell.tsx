import { Bot, ChartLine, Inbox as InboxIcon, PanelLeft, Plus, Search, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import { addTerminal } from "../actions/start.ts";
import { Attention } from "../features/attention/Attention.tsx";
import { Canvas } from "../features/canvas/Canvas.tsx";
import { ReconnectingMark, SilentBanner, WelcomeFailure } from "../features/connection/connection-states.tsx";
import { Conversations, RecentlyEnded } from "../features/conversations/Conversations.tsx";
import { FirstLook } from "../features/first-look/FirstLook.tsx";
import { FreeSheet } from "../features/free/FreeSheet.tsx";
import { Inbox } from "../features/inbox/Inbox.tsx";
import { MemoryPill } from "../features/memory/MemoryPill.tsx";
import { UnsentTasks } from "../features/new-task/UnsentTasks.tsx";
import { NoticeBanners } from "../features/notices/NoticeBanners.tsx";
import { ClosedProjects } from "../features/projects/ClosedProjects.tsx";
import { NoOpenProject, ProjectTabs } from "../features/projects/ProjectTabs.tsx";
import { Sidebar } from "../features/sidebar/Sidebar.tsx";
import { CommandButton } from "../parts/buttons.tsx";
import { AllForwards } from "../parts/forwards.tsx";
import { Button, ShrinkingButton } from "../ui/Button.tsx";
import { shortcutOf } from "../window/commands.ts";
import { useActiveProject, useScope, useViews } from "../window/context.tsx";
import { Dialogs } from "./Dialogs.tsx";
import { useWindowCommands } from "./use-window-commands.ts";

export function Shell() {
  const scope = useScope();
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { sidebar, inbox } = useViews();
  useWindowCommands(project);

  return (
    <div className="shell column">
      <header className="top-bar row">
        <CommandButton command="sidebar" icon={PanelLeft} label="Sessions sidebar" aria-pressed={sidebar} />
        <ProjectTabs />
        <ReconnectingMark />
        <Attention projectName={project?.name} />
        <AllForwards />
        <ClosedProjects />
        <RecentlyEnded />
        <ShrinkingButton
          icon={InboxIcon}
          label="Inbox"
          title={`Inbox (${shortcutOf("inbox")})`}
          aria-pressed={inbox}
          onClick={() => scope.views.toggle("inbox")}
        />
        {project && <Conversations project={project} />}
        {project && (
          <Button
            aria-label="New task"
            title={`New task (${shortcutOf("new-task")})`}
            onClick={() => scope.commands.run("new-task")}
          >
            <Bot /> <span className="when-wide">New task</span>
          </Button>
        )}
        {project && (
          <Button
            aria-label="New terminal"
            title="New terminal"
            onClick={() => addTerminal(scope, project.id)}
          >
            <Plus /> <span className="when-wide">New terminal</span>
          </Button>
        )}
        <CommandButton command="palette" icon={Search} />
        <CommandButton command="history" icon={ChartLine} />
        <CommandButton command="settings" icon={Settings} />
      </header>
      <SilentBanner />
      <WelcomeFailure />
      <FirstLook onShow={() => scope.commands.run("memory")} />
      <NoticeBanners />
      <UnsentTasks />
      <main className="stage">
        {sidebar && <Sidebar />}
        <div className="stage-view">
          {/* The inbox replaces the canvas, since a terminal left attached below it would count as watched. */}
          {inbox && <Inbox />}
          {!inbox && (project ? <Canvas key={project.id} project={project} /> : <NoOpenProject />)}
          <MemoryPill key={machine} machine={machine} FreeSheet={FreeSheet} />
        </div>
      </main>
      <Dialogs machine={machine} />
    </div>
  );
}
