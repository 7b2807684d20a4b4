import PQueue from "p-queue";
import { useEffect, useState } from "react";
import { call } from "../../connection/connection.ts";
import { lastLines } from "./last-lines.ts";

const LINES_READ = 40;
/** A card that is only zoomed or panned past is never read. */
const SETTLE_MS = 200;

const reads = new PQueue({ concurrency: 2 });

/** Read when the card appears, and when `version` says that the session did something. Never on a timer. */
export function useLastLines(nodeId: string, version: string): string {
  const [lines, setLines] = useState("");
  useEffect(() => {
    let wanted = true;
    async function read() {
      const reply = wanted && (await call("node.screen", { nodeId, lines: LINES_READ }));
      if (reply) setLines(reply.ok ? lastLines(reply.text ?? "") : `Could not be read. ${reply.reason}`);
    }
    const timer = setTimeout(() => reads.add(read), SETTLE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [nodeId, version]);
  return lines;
}
