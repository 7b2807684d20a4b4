import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/utilities.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import "./app/without-eval.ts";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { raiseNotifications } from "./features/attention/notifications.ts";
import { keepAltFromMenuBar } from "./parts/terminal/keys.ts";
import { createSupervisor } from "./supervisor/supervisor.ts";
import { pageTransport } from "./supervisor/transport.ts";
import { createScopes } from "./window/scopes.ts";
import { createWindow } from "./window/window.ts";

const transport = pageTransport();
const supervisor = createSupervisor(transport);
const scopes = createScopes(createWindow(supervisor.settings), supervisor, transport, raiseNotifications);
keepAltFromMenuBar();

const root = document.getElementById("root");
if (root) createRoot(root).render(<App scopes={scopes} />);
