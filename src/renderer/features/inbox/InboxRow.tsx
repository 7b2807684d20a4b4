import { GitBranch } from "lucide-react";
import { memo } from "react";
import { useStore } from "zustand";
import { ChangeFigure, TokenFigure } from "../../parts/figures.tsx";
import { LinkMark } from "../../parts/machine.tsx";
import { StatusMark, UnreadMark } from "../../parts/marks.tsx";
import { nameOfTurn } from "../../parts/turn-name.ts";
import { useQueued } from "../../parts/use-queued.ts";
import {
  useIsViewer,
  useMachineName,
  useNames,
  useSupervisor,
  useWorkspace,
} from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { formatAge, useClock } from "../../ui/time.ts";

const PLACES = { node: "", orphan: "orphan", "other-app": "other app", unknown: "claim unknown" };

export function stateOf(
  { crashedAt, asleep, exited, agent, turn, unread, unreachable }: Status,
  isViewer: boolean,
): string {
  const seen = (state: string) => (unreachable ? `${state} when last seen` : state);
  if (crashedAt) return seen("crashed");
  if (asleep) return seen("asleep");
  if (exited) return seen("exited");
  // It may not have been seen at all since the supervisor started.
  if (unreachable && (!agent || turn === "unknown")) return "unreachable";
  if (!agent) return "no agent";
  return seen(turn === "idle" && unread?.kind === "finished" ? "finished" : nameOfTurn(turn, isViewer));
}

/** Since when it has been as it is. */
const sinceOf = ({ turn, workingSince, crashedAt, unread, lastActiveAt }: Status) =>
  crashedAt ?? (turn === "working" ? workingSince : unread?.at) ?? lastActiveAt;

export const useNodeOf = ({ nodeId }: Status) =>
  useWorkspace(({ nodes }) => nodes.find(({ id }) => id === nodeId));

/** Its project, machine, branch, changes and tokens. */
export function Facts({ status }: { status: Status }) {
  const project = useNames().projectOf(status);
  const { claim, branch, changes, tokens, ref } = status;
  const machine = useMachineName(ref.machine);
  const { isElsewhere } = useSupervisor();
  return (
    <span className="inbox-facts row caption">
      <span className="truncate">{project ?? PLACES[claim]}</span>
      {isElsewhere(ref.machine) && (
        <span className="inbox-machine row">
          <LinkMark machine={ref.machine} iconOnly /> <span className="truncate">{machine}</span>
        </span>
      )}
      {branch && (
        <span className="inbox-branch row">
          <GitBranch /> <span className="truncate">{branch}</span>
        </span>
      )}
      {changes?.files === 0 ? <span className="figure">no changes</span> : <ChangeFigure size={changes} />}
      <TokenFigure tokens={tokens} />
    </span>
  );
}

export const InboxRow = memo(function InboxRow({ status }: { status: Status }) {
  const { nodeId, turn, task, gist, unread } = status;
  const since = status.unreachable ? null : sinceOf(status);
  const age = useClock((nowMs) => (since ? formatAge(nowMs - since) : null));
  const place = useQueued(useNodeOf(status))?.place;
  const obstacle = useStore(
    useSupervisor().prompts,
    (all) => all.find((prompt) => prompt.nodeId === nodeId && prompt.isStuck)?.reason,
  );
  const isViewer = useIsViewer();
  const title = useNames().short(status);
  const isTitledByTask = !task || task.startsWith((status.title ?? title).replace(/…$/, ""));
  const words =
    (turn === "needs-you" && gist) ||
    obstacle ||
    (place && `Number ${place} in the queue.`) ||
    unread?.text ||
    gist;
  return (
    <div
      className="inbox-row"
      data-turn={turn}
      data-unread={unread !== null}
      data-unreachable={status.unreachable}
    >
      <StatusMark status={status} />
      <span className="row">
        <span className="inbox-title truncate">
          <span>{title}</span> {!isTitledByTask && <span className="muted">{task}</span>}
        </span>
        <UnreadMark unread={unread} />
        <span className="inbox-age caption figure">
          <span className="inbox-state">
            {stateOf(status, isViewer)}
            {age && " · "}
          </span>
          {age}
        </span>
      </span>
      <Facts status={status} />
      <span className="inbox-gist truncate">{words}</span>
    </div>
  );
});
