import { useEffect, useRef } from "react";
import { call, useConnection } from "../connection/connection.ts";
import { showStillScreen } from "../terminal/still-screen.ts";

const LINES = 200;

export function LastScreen({ nodeId, onFailure }: { nodeId: string; onFailure(reason: string): void }) {
  const host = useRef<HTMLDivElement>(null);
  const client = useConnection((connection) => connection.client);

  useEffect(() => {
    if (!client) return;
    const unmounted = new AbortController();
    void call("node.screen", { nodeId, lines: LINES }).then((reply) => {
      if (unmounted.signal.aborted || !host.current) return;
      if (!reply.ok) onFailure(reply.reason);
      else if (reply.text) showStillScreen(host.current, reply.text, unmounted.signal);
    });
    return () => unmounted.abort();
  }, [nodeId, client, onFailure]);

  return (
    <div className="last-screen">
      <div ref={host} className="terminal-host" inert />
    </div>
  );
}
