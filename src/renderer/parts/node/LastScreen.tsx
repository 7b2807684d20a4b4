import { useEffect, useRef } from "react";
import { useConnection, useNodeStatus } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { useScope } from "../../window/context.tsx";
import { showStillScreen } from "../terminal/still-screen.ts";
import "./sleeping.css";

const LINES = 200;

export function LastScreen({ nodeId, isSelectable = false }: { nodeId: string; isSelectable?: boolean }) {
  const scope = useScope();
  const host = useRef<HTMLDivElement>(null);
  const connected = useConnection(({ client }) => client !== null);
  const { reply } = useRead("node.screen", connected ? { nodeId, lines: LINES } : null);

  const gist = useNodeStatus(nodeId)?.gist;

  useEffect(() => {
    if (host.current && reply?.ok && reply.text) return showStillScreen(scope, host.current, reply.text);
  }, [scope, reply]);

  return (
    <>
      <div className="last-screen">
        <div ref={host} className="terminal-host" inert={!isSelectable} />
      </div>
      {reply?.ok && !reply.text && gist && <p className="list-remark">Its last reply: {gist}</p>}
      {reply?.ok === false && (
        <p className="list-remark">Its last screen could not be read. {reply.reason}</p>
      )}
    </>
  );
}
