import { CircleAlert, Unplug } from "lucide-react";
import { useStore } from "zustand";
import { otherVersionIn, RESTART_TERMS } from "../../../protocol/version.ts";
import { useConnection, useSupervisor } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";

const TITLE = "The supervisor is not answering";
const REMEDY =
  "Its process may be stopped or stuck. Continue or end it, and this window goes on by itself. Your sessions are not affected.";

/** In place of the whole window: before the first snapshot, and after a refusal. */
export function NotConnected() {
  const supervisor = useSupervisor();
  const { refusal, interrupted, silent } = useConnection();
  const otherVersion = refusal && otherVersionIn(refusal.reason);
  if (otherVersion) return <OtherVersion reason={refusal.reason} isOlder={otherVersion.isOlder} />;
  if (refusal !== null) {
    return (
      <Placeholder
        role="alert"
        size="large"
        tone="failure"
        icon={CircleAlert}
        title={refusal.title}
        text={refusal.reason}
      >
        <Button look="primary" onClick={supervisor.retryNow}>
          Try again
        </Button>
      </Placeholder>
    );
  }
  if (silent)
    return <Placeholder role="alert" size="large" tone="warning" icon={Unplug} title={TITLE} text={REMEDY} />;
  const text = interrupted ? "The supervisor is not answering. Your sessions are not affected." : null;
  return <Waiting size="large" busy={!interrupted} title="Connecting…" text={text} />;
}

function OtherVersion({ reason, isOlder }: { reason: string; isOlder: boolean }) {
  const { supervisor, toasts } = useScope();
  const reload = isOlder ? undefined : supervisor.reload;
  async function restart() {
    const reply = await supervisor.restart();
    if (!reply.ok) toasts.show({ tone: "failure", title: "Could not restart it", details: [reply.reason] });
  }
  const text = `${reason} ${reload ? "Your sessions are not affected." : RESTART_TERMS}`;
  return (
    <Placeholder
      role="alert"
      size="large"
      tone="warning"
      icon={CircleAlert}
      title="Another version of Moorage is running"
      text={text}
    >
      <Button look="primary" busyText="Restarting…" onRun={async () => (reload ?? restart)()}>
        {reload ? "Reload this page" : "Restart the supervisor"}
      </Button>
    </Placeholder>
  );
}

/** For a window that already has something to show. */
export function SilentBanner() {
  const silent = useConnection((connection) => connection.silent);
  return silent && <Message tone="warning" title={TITLE} details={[REMEDY]} />;
}

export function ReconnectingMark() {
  const interrupted = useConnection((connection) => connection.interrupted);
  if (!interrupted) return null;
  return (
    <span role="status" className="chip warning" title="Your sessions keep running meanwhile.">
      <Unplug /> Reconnecting…
    </span>
  );
}

export function WelcomeFailure() {
  const supervisor = useSupervisor();
  const reason = useStore(supervisor.welcomeFailure);
  if (reason === null) return null;
  return (
    <Message tone="failure" title="Could not start the first terminal" details={[reason]}>
      <Button onClick={supervisor.welcome}>Try again</Button>
    </Message>
  );
}
