import { Tooltip } from "radix-ui";
import { useStore } from "zustand";
import { NotConnected } from "../features/connection/connection-states.tsx";
import { LoginDialog } from "../features/login/LoginDialog.tsx";
import { LoginNotices } from "../features/login/LoginNotices.tsx";
import { Transfers } from "../features/transfers/Transfers.tsx";
import { useConnection, useWorkspace } from "../supervisor/context.ts";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { Message } from "../ui/Message.tsx";
import { useIsPhone } from "../ui/platform.ts";
import { ScopeProvider, useScope } from "../window/context.tsx";
import type { Scope } from "../window/scope.ts";
import { PhoneShell } from "./PhoneShell.tsx";
import { Shell } from "./Shell.tsx";
import "./app.css";

export function App({ scope }: { scope: Scope }) {
  return (
    <ScopeProvider scope={scope}>
      <Tooltip.Provider delayDuration={500} disableHoverableContent>
        <ErrorBoundary title="This window ran into an error">
          <Screen />
          <LoginDialog />
        </ErrorBoundary>
        <ToastStack />
      </Tooltip.Provider>
    </ScopeProvider>
  );
}

function Screen() {
  const refused = useConnection(({ refusal }) => refusal !== null);
  const loaded = useWorkspace((workspace) => workspace.loaded);
  const isPhone = useIsPhone();
  if (refused || !loaded) return <NotConnected />;
  return isPhone ? <PhoneShell /> : <Shell />;
}

function ToastStack() {
  const { toasts } = useScope();
  const all = useStore(toasts);
  return (
    <div className="toasts" aria-live="polite">
      {all.map(({ id, report }) => (
        <Message key={id} {...report} onDismiss={() => toasts.dismiss(id)} />
      ))}
      <Transfers />
      <LoginNotices />
    </div>
  );
}
