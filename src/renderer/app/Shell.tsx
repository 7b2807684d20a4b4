import { Bot, ChartLine, Inbox as InboxIcon, PanelLeft, Plus, Search, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import type { Project } from "../../protocol/workspace.ts";
import { addTerminal } from "../actions/start.ts";
import { Attention } from "../features/attention/Attention.tsx";
import { Canvas } from "../features/canvas/Canvas.tsx";
import { ReconnectingMark, SilentBanner, WelcomeFailure } from "../features/connection/connection-states.tsx";
import { RelayAwayBanner, RelayUnheard } from "../features/connection/relay-states.tsx";
import { Conversations, RecentlyEnded } from "../features/conversations/Conversations.tsx";
import { FirstLook } from "../features/first-look/FirstLook.tsx";
import { FreeSheet } from "../features/free/FreeSheet.tsx";
import { Guests } from "../features/guests/Guests.tsx";
import { Inbox } from "../features/inbox/Inbox.tsx";
import { MemoryPill } from "../features/memory/MemoryPill.tsx";
import { UnsentTasks } from "../features/new-task/UnsentTasks.tsx";
import { NoticeBanners } from "../features/notices/NoticeBanners.tsx";
import { ClosedProjects } from "../features/projects/ClosedProjects.tsx";
import { NoOpenProject, ProjectTabs } from "../features/projects/ProjectTabs.tsx";
import { Sidebar } from "../features/sidebar/Sidebar.tsx";
import { CommandButton } from "../parts/buttons.tsx";
import { AllForwards } from "../parts/forwards.tsx";
import { useMayChange, useWorkspace } from "../supervisor/context.ts";
import { Button, ShrinkingButton } from "../ui/Button.tsx";
import { ErrorBoundary, errorMark } from "../ui/ErrorBoundary.tsx";
import {
  AtHome,
  keyOfScope,
  useActiveProject,
  useScope,
  useScopes,
  useShortcutOf,
  useViews,
  withKeys,
} from "../window/context.tsx";
import { useWindowCommands } from "./use-window-commands.ts";

/** It is handed the scope that is in front. Whatever a relay's data breaks, the tabs stay, and with them Forget. */
export function Shell() {
  const shortcutOf = useShortcutOf();
  const scope = useScope();
  const all = useScopes((scopes) => scopes.all);
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { sidebar, inbox } = useViews();
  const key = keyOfScope(scope);
  const about = `${key} ${all.length} ${sidebar} ${inbox}`;
  useWindowCommands(project);

  return (
    <div className="shell column">
      <header className="top-bar row">
        <CommandButton command="sidebar" icon={PanelLeft} label="Sessions sidebar" aria-pressed={sidebar} />
        <ProjectTabs />
        <ErrorBoundary title="Part of this bar could not be drawn" about={about} fallback={errorMark}>
          <AtHome>
            <ReconnectingMark />
          </AtHome>
          <Attention projectName={project?.name} />
          <Guests />
          <AtHome>
            <AllForwards />
          </AtHome>
        </ErrorBoundary>
        <ClosedProjects />
        <ErrorBoundary
          key={`ended ${key}`}
          title="The recently ended could not be drawn"
          fallback={errorMark}
        >
          <RecentlyEnded />
        </ErrorBoundary>
        <ShrinkingButton
          icon={InboxIcon}
          label="Inbox"
          title={withKeys("Inbox", shortcutOf("inbox"))}
          aria-pressed={inbox}
          onClick={() => scope.views.toggle("inbox")}
        />
        <ErrorBoundary key={`start ${key}`} title="The conversations could not be drawn" fallback={errorMark}>
          {project && <StartButtons project={project} />}
        </ErrorBoundary>
        <CommandButton command="palette" icon={Search} />
        <CommandButton command="history" icon={ChartLine} />
        <CommandButton command="settings" icon={Settings} />
      </header>
      <ErrorBoundary title="This tab could not be drawn" about={about}>
        <AtHome>
          <SilentBanner />
          <WelcomeFailure />
        </AtHome>
        <FirstLook onShow={() => scope.commands.run("memory")} />
        <NoticeBanners />
        <UnsentTasks />
        {!inbox && <RelayAwayBanner key={key} />}
        <main className="stage">
          {sidebar && <Sidebar />}
          <div className="stage-view">
            {/* The inbox replaces the canvas, since a terminal left attached below it would count as watched. */}
            {inbox ? <Inbox /> : <Tab key={`tab ${key} ${project?.id}`} project={project} />}
            <MemoryPill key={`pill ${key} ${machine}`} machine={machine} FreeSheet={FreeSheet} />
          </div>
        </main>
      </ErrorBoundary>
    </div>
  );
}

function Tab({ project }: { project: Project | undefined }) {
  const loaded = useWorkspace((workspace) => workspace.loaded);
  if (!loaded) return <RelayUnheard />;
  return project ? <Canvas project={project} /> : <NoOpenProject />;
}

function StartButtons({ project }: { project: Project }) {
  const shortcutOf = useShortcutOf();
  const scope = useScope();
  if (!useMayChange()) return null;
  return (
    <>
      <Conversations project={project} />
      <Button
        aria-label="New task"
        title={withKeys("New task", shortcutOf("new-task"))}
        onClick={() => scope.commands.run("new-task")}
      >
        <Bot /> <span className="when-wide">New task</span>
      </Button>
      <Button aria-label="New terminal" title="New terminal" onClick={() => addTerminal(scope, project.id)}>
        <Plus /> <span className="when-wide">New terminal</span>
      </Button>
    </>
  );
}
