import { useEffect } from "react";
import { describeOutside } from "../../../protocol/outside-text.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { bringIn } from "../../actions/import.ts";
import { useWorkspace } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";
import "./first-look.css";

type Props = { onShow(): void };

/** What a profile's first start says, until the user has acted on it or dismissed it. */
export function FirstLook(props: Props) {
  const isDue = useWorkspace(({ isFirstStart }) => isFirstStart);
  return (
    isDue && (
      <div className="banners first-look">
        <Finding {...props} />
      </div>
    )
  );
}

function Finding({ onShow }: Props) {
  const scope = useScope();
  const { reply, refresh } = useRead("outside.list", { machine: LOCAL });
  const hasAgent = useWorkspace(({ nodes }) => nodes.some(({ conversation }) => conversation));
  const dismiss = () => void scope.callOrReport("Could not dismiss the notice", "project.welcomed", {});
  const isNeedless = hasAgent && reply?.ok && reply.outside.length === 0;
  useEffect(() => {
    if (isNeedless) dismiss();
  }, [isNeedless]);
  // People go back to their terminals to finish a turn, and then return.
  useEffect(() => {
    window.addEventListener("focus", refresh);
    return () => window.removeEventListener("focus", refresh);
  });

  if (!reply) return <Message tone="quiet" title="Looking for agents that run on this machine…" />;
  if (!reply.ok)
    return (
      <Message
        tone="warning"
        title="Could not look for agents outside Moorage"
        details={[reply.reason]}
        onDismiss={dismiss}
      >
        <Button onRun={refresh}>Try again</Button>
      </Message>
    );
  if (reply.outside.length === 0)
    return (
      <Message
        tone="quiet"
        title="No agents run outside Moorage. Give one its first task here."
        onDismiss={dismiss}
      >
        <Button look="primary" onClick={() => scope.commands.run("new-task")}>
          Start a first task…
        </Button>
      </Message>
    );

  const ready = reply.outside.filter(({ importable }) => importable);
  async function bringAllIn() {
    const report = await bringIn(scope, LOCAL, ready);
    if (report) scope.toasts.show(report);
    if (report?.tone === "success") dismiss();
    else await refresh();
  }
  return (
    <Message tone="quiet" title={`${describeOutside(reply.outside)}.`} onDismiss={dismiss}>
      <Button onClick={onShow}>Show them</Button>
      {ready.length > 0 && (
        <Button look="primary" busyText="Bringing in…" onRun={bringAllIn}>
          Bring in {ready.length}…
        </Button>
      )}
    </Message>
  );
}
