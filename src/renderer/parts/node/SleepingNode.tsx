import { CircleAlert, Moon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { FOLDER_MAY_HAVE_MOVED } from "../../../protocol/agents.ts";
import { formatBytes } from "../../../protocol/format.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { shortageIn } from "../../actions/room.ts";
import { wakeAsShell, wakeInPlace } from "../../actions/wake.ts";
import { useIsViewer } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { formatAge, formatMoment, useClock } from "../../ui/time.ts";
import { useNavigation, useScope } from "../../window/context.tsx";
import { isWriting } from "../../window/selection.ts";
import { useQueued } from "../use-queued.ts";
import { LastScreen } from "./LastScreen.tsx";
import { MovedFolderDialog } from "./MovedFolderDialog.tsx";
import "./sleeping.css";

/** Asleep, or exited with a conversation that is still to be resumed. */
export function SleepingNode({ node }: { node: CanvasNode }) {
  const scope = useScope();
  const wake = useStore(scope.supervisor.wakes, (wakes) => wakes[node.session.run]);
  const shortage = typeof wake === "object" ? shortageIn(wake) : null;
  // That prompt tells the reason as it is now.
  const hasQueuedPrompt = Boolean(useQueued(node)?.promptId);
  const wakeFailure = typeof wake === "object" && !wake.ok && !shortage ? wake.reason : null;
  const failure = wakeFailure ?? (node.state === "exited" ? node.note : null);

  const isViewer = useIsViewer();
  const lacksFolder = failure?.endsWith(FOLDER_MAY_HAVE_MOVED);
  const [isPointing, setPointing] = useState(false);

  const wantsFocus = useNavigation((navigation) => navigation.focusNodeId === node.id);
  const wakeButton = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (wantsFocus && !isWriting()) wakeButton.current?.focus({ preventScroll: true });
  }, [wantsFocus]);

  return (
    <div className="sleeping column" data-failed={failure !== null} data-viewer={isViewer}>
      {/* biome-ignore lint/a11y: the keyboard has the Wake button, and any key on the node */}
      <div
        className="sleeping-screen"
        onClick={failure === null && !isViewer ? () => wakeInPlace(scope, node) : undefined}
      >
        <LastScreen nodeId={node.id} />
      </div>
      <div className="sleeping-bar row">
        {failure === null ? <Moon className="muted" /> : <CircleAlert />}
        <div className="sleeping-text nowheel" role={(failure ?? shortage) === null ? undefined : "alert"}>
          {shortage ? (
            <>
              <strong>There is no room for it</strong>
              <p>
                {hasQueuedPrompt
                  ? "Its prompt waits for room."
                  : `${shortage} A prompt that you send waits for room.`}
              </p>
            </>
          ) : failure === null ? (
            node.isUnstarted ? (
              <UnstartedStory node={node} />
            ) : (
              <SleepStory node={node} />
            )
          ) : (
            <>
              <strong>
                {node.conversation ? `Could not resume ${node.conversation.label}` : "Could not wake it"}
              </strong>
              <p>{failure.replace(FOLDER_MAY_HAVE_MOVED, "")}</p>
            </>
          )}
        </div>
        {!isViewer && (
          <div className="sleeping-actions row">
            {lacksFolder && <Button onClick={() => setPointing(true)}>It has moved…</Button>}
            {failure !== null && node.conversation && (
              <Button onRun={() => wakeAsShell(scope, node)}>Open a shell instead</Button>
            )}
            {shortage && (
              <Button onClick={() => wakeInPlace(scope, node, { force: true })}>Wake anyway</Button>
            )}
            <button
              ref={wakeButton}
              type="button"
              className="button primary"
              onClick={() => wakeInPlace(scope, node)}
            >
              {(failure ?? shortage) !== null ? "Try again" : node.isUnstarted ? "Start" : "Wake"}
            </button>
          </div>
        )}
      </div>
      {isPointing && <MovedFolderDialog node={node} onClose={() => setPointing(false)} />}
    </div>
  );
}

function UnstartedStory({ node }: { node: CanvasNode }) {
  const queued = useQueued(node);
  // The prompt that it waits with tells its place and its reason.
  const story = queued?.promptId
    ? "It starts when there is room."
    : queued && `It is number ${queued.place} in the queue. ${queued.reason}`;
  return (
    <>
      <strong>{queued ? "Waiting to start" : "Not started"}</strong>
      <p>{story ?? node.note}</p>
    </>
  );
}

function SleepStory({ node: { sleep, note, conversation } }: { node: CanvasNode }) {
  const age = useClock((nowMs) => sleep && formatAge(nowMs - sleep.at));
  const sentences = [
    sleep?.reason ?? note,
    sleep && sleep.bytes !== null && `That gave back ${formatBytes(sleep.bytes)}.`,
    conversation && `${conversation.label} resumes where it left off.`,
  ];
  return (
    <>
      <strong title={sleep ? formatMoment(sleep.at) : undefined}>
        {sleep?.leftOn ? `Left on ${sleep.leftOn}` : sleep ? `Put to sleep by ${sleep.by}, ${age}` : "Asleep"}
      </strong>
      <p>{sentences.filter(Boolean).join(" ")}</p>
    </>
  );
}
