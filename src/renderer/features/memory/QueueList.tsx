import { ArrowDown, ArrowUp, ArrowUpToLine, Play, TriangleAlert, X } from "lucide-react";
import type { MouseEvent } from "react";
import type { Queued } from "../../../protocol/budget.ts";
import { useIsViewer, useNames } from "../../supervisor/context.ts";
import { IconButton } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";

const MOST_SHOWN = 200;

/** The second click of a double one would land on the row that has taken this one's place. */
const once = (act: () => unknown) => (event: MouseEvent) => event.detail < 2 && act();

export function QueueList({ queue, onTravel }: { queue: Queued[]; onTravel(): void }) {
  const reason = (queue.find(({ isStuck }) => isStuck) ?? queue[0])?.reason;
  const isStuck = queue.some((each) => each.isStuck);
  return (
    <>
      <p className={`budget-remark row caption ${isStuck ? "warning" : ""}`}>
        {isStuck && <TriangleAlert />}
        {reason}
      </p>
      <ol className="queue" aria-label="Queue">
        {queue.slice(0, MOST_SHOWN).map((queued) => (
          <Row key={queued.nodeId} queued={queued} last={queue.length} onTravel={onTravel} />
        ))}
        {queue.length > MOST_SHOWN && <li className="caption">And {queue.length - MOST_SHOWN} more.</li>}
      </ol>
    </>
  );
}

function Row({ queued, last, onTravel }: { queued: Queued; last: number; onTravel(): void }) {
  const { supervisor, navigation } = useScope();
  const { nodeId, name, place, excerpt, reason } = queued;
  const [names, node] = [useNames(), supervisor.nodeOf(nodeId)];
  const [title, project] = node
    ? [names.short(node), names.projectOf(node) ?? ""]
    : [queued.title, queued.project];
  const isViewer = useIsViewer();
  function travel() {
    onTravel();
    if (node) navigation.travelToNode(node);
  }
  return (
    <li className="row" aria-label={`${title}, in ${project}`}>
      <span className="queue-place figure muted">{place}</span>
      <button
        type="button"
        className="queue-subject truncate"
        title={`${title}, in ${project}\n${name}\n${reason}`}
        onClick={travel}
      >
        <strong>{title}</strong>
      </button>
      <span className="queue-project truncate muted" title={project}>
        {project}
      </span>
      <span className="queue-excerpt truncate muted" title={excerpt ?? undefined}>
        {excerpt ?? "It starts with no prompt."}
      </span>
      {!isViewer && <Buttons queued={queued} last={last} />}
    </li>
  );
}

function Buttons({ queued: { nodeId, place, promptId }, last }: { queued: Queued; last: number }) {
  const { callOrReport } = useScope();
  const moveTo = (to: number) =>
    once(() => callOrReport("Could not move it", "budget.move", { nodeId, place: to }));
  const admit = () => callOrReport("Could not start it", "budget.admit", { nodeId });
  const cancel = () =>
    promptId
      ? callOrReport("Could not cancel the prompt", "prompt.cancel", { id: promptId })
      : callOrReport("Could not cancel its start", "budget.withdraw", { nodeId });
  return (
    <>
      <IconButton icon={ArrowUpToLine} label="Move to the head" disabled={place === 1} onClick={moveTo(1)} />
      <IconButton icon={ArrowUp} label="Move up" disabled={place === 1} onClick={moveTo(place - 1)} />
      <IconButton icon={ArrowDown} label="Move down" disabled={place === last} onClick={moveTo(place + 1)} />
      <IconButton icon={Play} label="Go ahead now, over the budget" onClick={once(admit)} />
      <IconButton
        icon={X}
        label={promptId ? "Cancel this prompt" : "Cancel its start"}
        onClick={once(cancel)}
      />
    </>
  );
}
