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
import { EachScope, ScopeProvider, ScopesContext, useScope, useScopes } from "../window/context.tsx";
import type { Scopes } from "../window/scopes.ts";
import { Dialogs } from "./Dialogs.tsx";
import { PhoneShell } from "./PhoneShell.tsx";
import { Shell } from "./Shell.tsx";
import "./app.css";

export function App({ scopes }: { scopes: Scopes }) {
  return (
    <ScopesContext value={scopes}>
      <ScopeProvider scope={scopes.getState().home}>
        <Tooltip.Provider delayDuration={500} disableHoverableContent>
          <ErrorBoundary title="This window ran into an error">
            <Screen />
            <LoginDialog />
          </ErrorBoundary>
          <ToastStack />
        </Tooltip.Provider>
      </ScopeProvider>
    </ScopesContext>
  );
}

function Screen() {
  const refused = useConnection(({ refusal }) => refusal !== null);
  const loaded = useWorkspace((workspace) => workspace.loaded);
  const isPhone = useIsPhone();
  const front = useScopes((scopes) => scopes.front);
  if (refused || !loaded) return <NotConnected />;
  return (
    <>
      <ScopeProvider scope={front}>{isPhone ? <PhoneShell /> : <Shell />}</ScopeProvider>
      <EachScope>
        <Dialogs />
      </EachScope>
    </>
  );
}

function ToastStack() {
  const { toasts } = useScope();
  const all = useStore(toasts);
  return (
    <div className="toasts" aria-live="polite">
      {all.map(({ id, report }) => (
        <Message key={id} {...report} onDismiss={() => toasts.dismiss(id)} />
      ))}
      <EachScope>
        <Transfers />
      </EachScope>
      <LoginNotices />
    </div>
  );
}
