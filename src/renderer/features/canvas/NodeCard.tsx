import { useViewportStore } from "@xyflow/react";
import { Pin } from "lucide-react";
import { useEffect, useState } from "react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { joinFacts, MemoryFigure } from "../../parts/figures.tsx";
import { StatusMark, stateNameOf, TURN_NAMES, UnreadMark } from "../../parts/marks.tsx";
import { lastLines } from "../../parts/terminal/screen-text.ts";
import { useNames, useNodeStatus, useSupervisor } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope } from "../../window/context.tsx";
import { TERMINAL_ZOOM } from "./camera.ts";
import "./card.css";

const LINES_READ = 40;
/** A card that is only zoomed or panned past is never read. */
const SETTLE_MS = 200;
const STEPS_PER_DOUBLING = 4;

/** A node from too far to read its terminal. Unless `detailed`, there is room only for its title and turn. */
export function NodeCard({ node, detailed }: { node: CanvasNode; detailed: boolean }) {
  const { navigation } = useScope();
  const { id: nodeId, state, pinned } = node;
  const title = useNames().short(node);
  const status = useNodeStatus(nodeId);
  const live = state === "live";
  const facts = status?.crashedAt
    ? joinFacts(node.conversation?.label, "crashed")
    : live
      ? joinFacts(status?.agent?.label, status?.turn && TURN_NAMES[status.turn])
      : joinFacts(node.conversation?.label, stateNameOf(node));
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has Enter on the node
    <div
      className="node column raised node-card"
      data-state={state}
      data-turn={live ? status?.turn : undefined}
      data-detailed={detailed}
      title={detailed ? undefined : title}
      onDoubleClick={() => navigation.travelToNode(node)}
    >
      <div className="card-heading">
        <StatusMark status={status} />
        <h2 className={detailed ? "truncate" : undefined}>{title}</h2>
        <UnreadMark unread={status?.unread ?? null} />
        {detailed && pinned && <Pin role="img" aria-label="Pinned" />}
      </div>
      {detailed && (
        <>
          <p className="card-facts">
            <span className="truncate">{facts || "shell"}</span>
            {live && <MemoryFigure bytes={status?.memoryBytes ?? null} />}
          </p>
          <LastLines node={node} status={status} />
        </>
      )}
    </div>
  );
}

function LastLines({ node, status }: { node: CanvasNode; status: Status | undefined }) {
  const version = [node.session.run, node.state, status?.turn, status?.lastActiveAt].join();
  return (
    <div className="card-lines">
      <pre>{useLastLines(node.id, version) || status?.gist}</pre>
    </div>
  );
}

/** Read when the card appears, and when `version` says that the session did something. Never on a timer. */
function useLastLines(nodeId: string, version: string): string {
  const supervisor = useSupervisor();
  const [lines, setLines] = useState("");
  const latest = useLatest();
  useEffect(() => {
    const stale = latest.begin();
    async function read() {
      const reply = !stale.aborted && (await supervisor.call("node.screen", { nodeId, lines: LINES_READ }));
      if (reply) setLines(reply.ok ? lastLines(reply.text ?? "") : `Could not be read. ${reply.reason}`);
    }
    const timer = setTimeout(() => supervisor.screenReads.add(read), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [supervisor, latest, nodeId, version]);
  return lines;
}

/** Keeps the cards' text one size on the screen. It changes in steps, since each lays out every card again. */
export function CardScale() {
  const step = useViewportStore(({ transform: [, , zoom] }) =>
    Math.round(-Math.log2(Math.min(zoom, TERMINAL_ZOOM)) * STEPS_PER_DOUBLING),
  );
  return <style>{`.node-card { --screen-pixel: ${2 ** (step / STEPS_PER_DOUBLING)}px; }`}</style>;
}
