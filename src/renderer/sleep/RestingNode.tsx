import { CircleAlert, Moon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { formatBytes } from "../../protocol/format.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { formatAge, formatMoment } from "../ui/time.ts";
import { useClock } from "../ui/use-clock.ts";
import { useNavigation } from "../workspace/navigation.ts";
import { LastScreen } from "./LastScreen.tsx";
import { useWakeFailures, wakeInPlace } from "./waking.ts";
import "./sleep.css";

/** Asleep, or exited with a conversation that is still to be resumed. */
export function RestingNode({ node }: { node: CanvasNode }) {
  const wakeFailure = useWakeFailures((failures) => failures[node.session.life]);
  const failure = wakeFailure ?? (node.state === "exited" ? node.note : null);
  const [screenFailure, setScreenFailure] = useState<string | null>(null);
  const wantsFocus = useNavigation((navigation) => navigation.focusNodeId === node.id);
  const wakeButton = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (wantsFocus && !(document.activeElement instanceof HTMLInputElement))
      wakeButton.current?.focus({ preventScroll: true });
  }, [wantsFocus]);

  return (
    <div className="resting" data-failed={failure !== null}>
      {/* biome-ignore lint/a11y: the keyboard has the Wake button, and any key on the node */}
      <div className="resting-screen" onClick={failure === null ? () => wakeInPlace(node) : undefined}>
        <LastScreen nodeId={node.id} onFailure={setScreenFailure} />
        {screenFailure && <p className="list-remark">Its last screen could not be read. {screenFailure}</p>}
      </div>
      <div className="resting-bar">
        {failure === null ? <Moon /> : <CircleAlert />}
        <div className="resting-text nowheel" role={failure === null ? undefined : "alert"}>
          {failure === null ? (
            <SleepStory node={node} />
          ) : (
            <>
              <strong>
                {node.conversation ? `Could not resume ${node.conversation.label}` : "Could not wake it"}
              </strong>
              <p>{failure}</p>
            </>
          )}
        </div>
        <div className="resting-actions">
          {failure !== null && node.conversation && (
            <button type="button" className="button" onClick={() => wakeInPlace(node, { asShell: true })}>
              Open a shell instead
            </button>
          )}
          <button ref={wakeButton} type="button" className="button primary" onClick={() => wakeInPlace(node)}>
            {failure === null ? "Wake" : "Try again"}
          </button>
        </div>
      </div>
    </div>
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
