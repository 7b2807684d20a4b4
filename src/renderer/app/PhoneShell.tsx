import { Bot, Settings } from "lucide-react";
import { LOCAL } from "../../protocol/places.ts";
import { Attention } from "../features/attention/Attention.tsx";
import { ReconnectingMark, SilentBanner, WelcomeFailure } from "../features/connection/connection-states.tsx";
import { FirstLook } from "../features/first-look/FirstLook.tsx";
import { FreeSheet } from "../features/free/FreeSheet.tsx";
import { Inbox } from "../features/inbox/Inbox.tsx";
import { MemoryPage } from "../features/memory/MemoryPanel.tsx";
import { UnsentTasks } from "../features/new-task/UnsentTasks.tsx";
import { NoticeBanners } from "../features/notices/NoticeBanners.tsx";
import { ProjectBar } from "../features/phone/ProjectBar.tsx";
import { TerminalPage } from "../features/phone/TerminalPage.tsx";
import { type Page, usePage } from "../features/phone/use-page.ts";
import { AllForwards } from "../parts/forwards.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import { useHeightAboveKeyboard } from "../ui/platform.ts";
import { useActiveProject, useScope } from "../window/context.tsx";
import { Dialogs } from "./Dialogs.tsx";

const PAGES: [Page, string][] = [
  ["inbox", "Inbox"],
  ["terminal", "Terminal"],
  ["memory", "Memory"],
];

/** In place of the canvas: the inbox, one terminal, or the panel. */
export function PhoneShell() {
  const { sheet } = useScope();
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { page, nodeId, showPage } = usePage();
  const showTerminal = () => showPage("terminal");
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
        <AllForwards />
        <IconButton icon={Settings} label="Settings" onClick={() => sheet.show({ kind: "settings" })} />
      </header>
      <div className="phone-alerts row">
        <ReconnectingMark />
        {/* A phone's browser lets no page raise a notification by itself. */}
        <Attention projectName={project?.name} offersNotifications={false} />
      </div>
      <SilentBanner />
      <WelcomeFailure />
      <main className="phone-page column">
        {page === "inbox" && <FirstLook onShow={() => showPage("memory")} />}
        {page === "inbox" && <NoticeBanners />}
        {page === "inbox" && <UnsentTasks />}
        {page !== "terminal" && (
          <ProjectBar project={project} machine={machine}>
            {project && (
              <Button onClick={() => sheet.show({ kind: "new-task" })}>
                <Bot /> New task
              </Button>
            )}
          </ProjectBar>
        )}
        {page === "inbox" && <Inbox />}
        {page === "terminal" && <TerminalPage nodeId={nodeId} onChoose={() => showPage("inbox")} />}
        {page === "memory" && (
          <MemoryPage key={machine} machine={machine} FreeSheet={FreeSheet} onTravel={showTerminal} />
        )}
      </main>
      <Dialogs machine={machine} />
    </div>
  );
}
