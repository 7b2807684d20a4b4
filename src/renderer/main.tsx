import "./ui/tokens.css";
import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { listenForJumpKey } from "./attention/jump.ts";
import { notifyOfUnread } from "./attention/notifications.ts";
import { reportVisibility } from "./attention/visibility.ts";
import { stayConnected } from "./connection/connection.ts";
import { followEnded } from "./conversations/ended.ts";
import { followMemory } from "./memory/readings.ts";
import { followNotices } from "./notices/notices.ts";
import { followStatuses } from "./sessions/statuses.ts";
import { followWorkspace, welcome } from "./workspace/workspace.ts";

notifyOfUnread();
listenForJumpKey();
stayConnected((client) => {
  reportVisibility(client);
  followWorkspace(client);
  followMemory(client);
  followNotices(client);
  followStatuses(client);
  followEnded(client);
  void welcome();
});

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
