import { Info, TriangleAlert } from "lucide-react";
import { UnreadMark } from "../attention/UnreadMark.tsx";
import { CancelFinishing } from "../closing/CancelFinishing.tsx";
import { MemoryFigure } from "../memory/MemoryFigure.tsx";
import { useNodeStatus } from "../sessions/statuses.ts";
import { Message } from "../ui/Message.tsx";
import { PopoverMenu } from "../ui/PopoverMenu.tsx";
import { AgentTurn } from "./AgentTurn.tsx";

/** The only part of a node that follows its session's status, so that a push never reaches the terminal. */
export function NodeFacts({ nodeId }: { nodeId: string }) {
  const status = useNodeStatus(nodeId);
  if (!status) return null;
  const { agent, turn, unread, memoryBytes } = status;
  return (
    <div className="node-facts">
      <UnreadMark unread={unread} />
      {status.outOfMemoryAt !== null && <OutOfMemory />}
      {status.finishing && <CancelFinishing status={status} />}
      {agent?.unresumable && <Unresumable label={agent.label} why={agent.unresumable} />}
      <AgentTurn agent={agent} turn={turn} />
      <span className="node-memory">
        <MemoryFigure bytes={memoryBytes} />
      </span>
    </div>
  );
}

function OutOfMemory() {
  const why = "It ran out of memory, and the kernel killed one of its processes.";
  return (
    <span className="chip warning" role="img" aria-label={why} title={why}>
      <TriangleAlert /> <span className="node-aside">out of memory</span>
    </span>
  );
}

function Unresumable({ label, why }: { label: string; why: string }) {
  const title = `${label} cannot be slept`;
  return (
    <PopoverMenu
      label={title}
      trigger={
        <button type="button" className="chip nodrag" aria-label={title} title={why}>
          <Info /> <span className="node-aside">cannot be slept</span>
        </button>
      }
    >
      {() => <Message tone="quiet" title={title} details={[why]} />}
    </PopoverMenu>
  );
}
