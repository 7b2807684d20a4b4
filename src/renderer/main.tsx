import "./ui/tokens.css";
import "./ui/base.css";
import "./settings/without-eval.ts";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { notifyOfUnread } from "./attention/notifications.ts";
import { reportVisibility } from "./attention/visibility.ts";
import { listenForCommands } from "./commands/shortcuts.ts";
import { stayConnected } from "./connection/connection.ts";
import { followEnded } from "./conversations/ended.ts";
import { followMachines } from "./machines/machines.ts";
import { followQuestions } from "./machines/questions.ts";
import { followMemory } from "./memory/readings.ts";
import { followNotices } from "./notices/notices.ts";
import { notifyOfUrgentNotices } from "./notices/urgent.ts";
import { followStatuses } from "./sessions/statuses.ts";
import { applyAppearance } from "./settings/appearance.ts";
import { followSettings } from "./settings/settings.ts";
import { followWorkspace, welcome } from "./workspace/workspace.ts";

applyAppearance();
notifyOfUnread();
notifyOfUrgentNotices();
listenForCommands();
stayConnected((client) => {
  followQuestions(client);
  followMachines(client);
  reportVisibility(client);
  followSettings(client);
  followWorkspace(client);
  followMemory(client);
  followNotices(client);
  followStatuses(client);
  followEnded(client);
  void welcome();
});

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
