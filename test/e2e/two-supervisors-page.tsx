import "../../src/renderer/ui/tokens.css";
import "../../src/renderer/ui/base.css";
import { Tooltip } from "radix-ui";
import { createRoot } from "react-dom/client";
import { Shell } from "../../src/renderer/app/Shell.tsx";
import "../../src/renderer/app/app.css";
import { createSupervisor } from "../../src/renderer/supervisor/supervisor.ts";
import { openWebSocket } from "../../src/renderer/supervisor/transport.ts";
import { ScopeProvider } from "../../src/renderer/window/context.tsx";
import { createScope } from "../../src/renderer/window/scope.ts";
import { createWindow } from "../../src/renderer/window/window.ts";

// One window with the product's whole shell for each supervisor that the address names.
const supervisors = [...new URLSearchParams(location.search)].map(([name, origin]) => ({
  name,
  supervisor: createSupervisor({ open: () => openWebSocket(origin) }),
}));
const root = document.getElementById("root");
if (!root || !supervisors[0]) throw new Error("The page needs a root and a supervisor.");

const appWindow = createWindow(supervisors[0].supervisor.settings);
appWindow.views.setState({ sidebar: true });

createRoot(root).render(
  <Tooltip.Provider>
    {supervisors.map(({ name, supervisor }) => (
      <section key={name} id={name}>
        <ScopeProvider scope={createScope(appWindow, supervisor)}>
          <Shell />
        </ScopeProvider>
      </section>
    ))}
  </Tooltip.Provider>,
);
