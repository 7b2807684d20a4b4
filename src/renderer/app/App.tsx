import { CircleAlert, LoaderCircle } from "lucide-react";
import { Tooltip } from "radix-ui";
import { retryNow, useConnection } from "../connection/connection.ts";
import { SilentNotice } from "../connection/SilentSupervisor.tsx";
import { SshQuestion } from "../machines/SshQuestion.tsx";
import { PhoneShell } from "../phone/PhoneShell.tsx";
import { useIsPhone } from "../phone/screen.ts";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { Notice } from "../ui/Notice.tsx";
import { ToastStack } from "../ui/ToastStack.tsx";
import { useWorkspace } from "../workspace/workspace.ts";
import { Shell } from "./Shell.tsx";
import "./app.css";

export function App() {
  return (
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <ErrorBoundary title="This window ran into an error">
        <Screen />
        <SshQuestion />
      </ErrorBoundary>
      <ToastStack />
    </Tooltip.Provider>
  );
}

function Screen() {
  const refusal = useConnection((connection) => connection.refusal);
  const interrupted = useConnection((connection) => connection.interrupted);
  const silent = useConnection((connection) => connection.silent);
  const loaded = useWorkspace((workspace) => workspace.loaded);
  const isPhone = useIsPhone();

  if (refusal !== null) {
    return (
      <Notice
        role="alert"
        size="large"
        tone="failure"
        icon={CircleAlert}
        title={refusal.title}
        text={refusal.reason}
      >
        <button type="button" className="button primary" onClick={retryNow}>
          Try again
        </button>
      </Notice>
    );
  }
  if (loaded) return isPhone ? <PhoneShell /> : <Shell />;
  if (silent) return <SilentNotice />;
  const text = interrupted ? "The supervisor is not answering. Your sessions are not affected." : null;
  return (
    <Notice
      role="status"
      size="large"
      icon={LoaderCircle}
      busy={!interrupted}
      title="Connecting…"
      text={text}
    />
  );
}
