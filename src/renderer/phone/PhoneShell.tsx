import { Settings } from "lucide-react";
import { useEffect } from "react";
import { LOCAL } from "../../protocol/places.ts";
import { Sheets } from "../app/Sheets.tsx";
import { showSheet } from "../app/views.ts";
import { Attention } from "../attention/Attention.tsx";
import { ReconnectingMark } from "../connection/ReconnectingMark.tsx";
import { SilentBanner } from "../connection/SilentSupervisor.tsx";
import { EndDialog } from "../ending/EndDialog.tsx";
import { NoticeBanners } from "../notices/NoticeBanners.tsx";
import { Sidebar } from "../sessions/Sidebar.tsx";
import { IconButton } from "../ui/IconButton.tsx";
import { useActiveProject, useNavigation } from "../workspace/navigation.ts";
import { WelcomeFailure } from "../workspace/WelcomeFailure.tsx";
import { MemoryPage } from "./MemoryPage.tsx";
import { ProjectBar } from "./ProjectBar.tsx";
import { useHeightAboveKeyboard } from "./screen.ts";
import { TerminalPage } from "./TerminalPage.tsx";
import { type Page, showPage, usePhoneView } from "./view.ts";
import "./phone.css";

const PAGES: [Page, string][] = [
  ["sessions", "Sessions"],
  ["terminal", "Terminal"],
  ["memory", "Memory"],
];

/** In place of the canvas: the sessions list, one terminal, or the panel. */
export function PhoneShell() {
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const { page, nodeId } = usePhoneView();
  const destinationNodeId = useNavigation((navigation) => navigation.destinationNodeId);
  const height = useHeightAboveKeyboard();

  useEffect(() => {
    if (destinationNodeId === null) return;
    usePhoneView.setState({ page: "terminal", nodeId: destinationNodeId });
    useNavigation.setState({ destinationNodeId: null });
  }, [destinationNodeId]);

  return (
    <div className="shell phone" style={{ height }}>
      <header className="phone-bar">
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
        <IconButton icon={Settings} label="Settings" onClick={() => showSheet({ kind: "settings" })} />
      </header>
      <div className="phone-alerts">
        <ReconnectingMark />
        {/* A phone's browser lets no page raise a notification by itself. */}
        <Attention projectName={project?.name} offersNotifications={false} />
      </div>
      <SilentBanner />
      <WelcomeFailure />
      <main className="phone-page">
        {page === "sessions" && <NoticeBanners />}
        {page !== "terminal" && <ProjectBar project={project} machine={machine} />}
        {page === "sessions" && <Sidebar />}
        {page === "terminal" && <TerminalPage nodeId={nodeId} />}
        {page === "memory" && <MemoryPage key={machine} machine={machine} />}
      </main>
      <Sheets machine={machine} />
      <EndDialog />
    </div>
  );
}
