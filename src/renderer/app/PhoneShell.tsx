import { Bot, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import { Attention } from "../features/attention/Attention.tsx";
import { ReconnectingMark, SilentBanner, WelcomeFailure } from "../features/connection/connection-states.tsx";
import { RelayAwayBanner } from "../features/connection/relay-states.tsx";
import { FirstLook } from "../features/first-look/FirstLook.tsx";
import { FreeSheet } from "../features/free/FreeSheet.tsx";
import { Guests } from "../features/guests/Guests.tsx";
import { Inbox } from "../features/inbox/Inbox.tsx";
import { MemoryPage } from "../features/memory/MemoryPanel.tsx";
import { UnsentTasks } from "../features/new-task/UnsentTasks.tsx";
import { NoticeBanners } from "../features/notices/NoticeBanners.tsx";
import { ProjectBar } from "../features/phone/ProjectBar.tsx";
import { TerminalPage } from "../features/phone/TerminalPage.tsx";
import { type Page, usePage } from "../features/phone/use-page.ts";
import { RelayMenu } from "../features/projects/RelayTab.tsx";
import { AllForwards } from "../parts/forwards.tsx";
import { useMayChange } from "../supervisor/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { ErrorBoundary, errorMark } from "../ui/ErrorBoundary.tsx";
import { useHeightAboveKeyboard } from "../ui/platform.ts";
import { AtHome, keyOfScope, useActiveProject, useScope, useScopes } from "../window/context.tsx";

const PAGES: [Page, string][] = [
  ["inbox", "Inbox"],
  ["terminal", "Terminal"],
  ["memory", "Memory"],
];

/** In place of the canvas: the inbox, one terminal, or the panel. */
export function PhoneShell() {
  const scope = useScope();
  const [{ sheet }, key, mayChange] = [scope, keyOfScope(scope), useMayChange()];
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { page, nodeId, showPage } = usePage();
  const showTerminal = () => showPage("terminal");
  const about = `${key} ${page} ${useScopes(({ all }) => all.length)}`;
  const height = useHeightAboveKeyboard();

  return (
    <div className="shell column phone" style={{ height }}>
      <header className="phone-bar row">
        <nav aria-label="Pages">
          {PAGES.map(([each, label]) => (
            <button
              key={each}
              type="button"
              aria-current={each === page ? "page" : undefined}
              onClick={() => showPage(each)}
            >
              {label}
            </button>
          ))}
        </nav>
        <ErrorBoundary title="The guests could not be drawn" about={about} fallback={errorMark}>
          <Guests />
        </ErrorBoundary>
        <AtHome>
          <AllForwards />
        </AtHome>
        <IconButton icon={Settings} label="Settings" onClick={() => sheet.show({ kind: "settings" })} />
      </header>
      <div className="phone-alerts row">
        <AtHome>
          <ReconnectingMark />
        </AtHome>
        {/* A phone's browser lets no page raise a notification by itself. */}
        <Attention projectName={project?.name} offersNotifications={false} />
      </div>
      <AtHome>
        <SilentBanner />
        <WelcomeFailure />
      </AtHome>
      <RelayAwayBanner key={key} always />
      <main className="phone-page column">
        {page === "inbox" && <FirstLook onShow={() => showPage("memory")} />}
        {page === "inbox" && <NoticeBanners />}
        {page === "inbox" && <UnsentTasks />}
        {page !== "terminal" && (
          <ProjectBar project={project} machine={machine}>
            <RelayMenu />
            {project && mayChange && (
              <Button onClick={() => sheet.show({ kind: "new-task" })}>
                <Bot /> New task
              </Button>
            )}
          </ProjectBar>
        )}
        <ErrorBoundary title="This page could not be drawn" about={about}>
          {page === "inbox" && <Inbox />}
          {page === "terminal" && (
            <TerminalPage key={key} nodeId={nodeId} onChoose={() => showPage("inbox")} />
          )}
          {page === "memory" && (
            <MemoryPage
              key={`${key} ${machine}`}
              machine={machine}
              FreeSheet={FreeSheet}
              onTravel={showTerminal}
            />
          )}
        </ErrorBoundary>
      </main>
    </div>
  );
}
