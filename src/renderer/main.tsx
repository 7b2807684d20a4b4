import "./ui/tokens.css";
import "./ui/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { stayConnected } from "./connection/connection.ts";
import { followMemory } from "./memory/readings.ts";
import { followNotices } from "./notices/notices.ts";
import { followWorkspace, welcome } from "./workspace/workspace.ts";

stayConnected((client) => {
  followWorkspace(client);
  followMemory(client);
  followNotices(client);
  void welcome();
});

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
