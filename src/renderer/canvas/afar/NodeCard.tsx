import { Pin } from "lucide-react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { TURN_NAMES } from "../../agents/TurnMark.tsx";
import { MemoryFigure } from "../../memory/MemoryFigure.tsx";
import { StatusMark } from "../../sessions/StatusMark.tsx";
import type { Status } from "../../sessions/status.ts";
import { useNodeStatus } from "../../sessions/statuses.ts";
import { travelTo } from "../../workspace/navigation.ts";
import { useLastLines } from "./use-last-lines.ts";
import "./card.css";

/** A node from too far to read its terminal. Unless `detailed`, there is room only for its title and turn. */
export function NodeCard({ node, detailed }: { node: CanvasNode; detailed: boolean }) {
  const { id: nodeId, projectId, title, state, pinned } = node;
  const status = useNodeStatus(nodeId);
  const live = state === "live";
  const facts = live
    ? [status?.agent?.label, status?.turn && TURN_NAMES[status.turn]]
    : [node.conversation?.label, state];
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has Enter on the node
    <div
      className="node node-card"
      data-state={state}
      data-turn={live ? status?.turn : undefined}
      data-detailed={detailed}
      title={detailed ? undefined : title}
      onDoubleClick={() => travelTo({ nodeId, projectId })}
    >
      <div className="card-heading">
        <StatusMark status={status} />
        <h2 className={detailed ? "truncate" : undefined}>{title}</h2>
        {detailed && pinned && <Pin role="img" aria-label="Pinned" />}
      </div>
      {detailed && (
        <>
          <p className="card-facts">
            <span className="truncate">{facts.filter(Boolean).join(" · ") || "shell"}</span>
            {live && <MemoryFigure bytes={status?.memoryBytes ?? null} />}
          </p>
          <LastLines node={node} status={status} />
        </>
      )}
    </div>
  );
}

function LastLines({ node, status }: { node: CanvasNode; status: Status | undefined }) {
  const version = [node.session.life, node.state, status?.turn, status?.lastActiveAt].join();
  return (
    <div className="card-lines">
      <pre>{useLastLines(node.id, version)}</pre>
    </div>
  );
}
