import { useEffect, useState } from "react";
import type { ReplyOf } from "../../protocol/operations.ts";
import { call } from "../connection/connection.ts";

const TYPING_PAUSE_MS = 120;

let lastRequest: Promise<unknown> = Promise.resolve();

/** One at a time, or a slow search could land after the one that replaced it. */
function inTurn(request: () => unknown): void {
  lastRequest = lastRequest.then(request);
}

/** Keeps a terminal scrolled to the match that is wanted, and returns it to its prompt at the end. */
export function useMatches(nodeId: string, text: string) {
  const [wanted, setWanted] = useState({ text, nth: 1 });
  const [reply, setReply] = useState<ReplyOf<"node.find"> | null>(null);
  if (wanted.text !== text) setWanted({ text, nth: 1 });

  useEffect(() => {
    let current = true;
    async function search() {
      const answer = current && (await call("node.find", { nodeId, ...wanted }));
      if (answer && current) setReply(wanted.text === "" ? null : answer);
    }
    const timer = setTimeout(() => inTurn(search), wanted.nth === 1 ? TYPING_PAUSE_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [nodeId, wanted]);

  useEffect(() => () => inTurn(() => call("node.find", { nodeId, text: "", nth: 1 })), [nodeId]);

  const count = reply?.ok ? reply.count : 0;
  const nth = Math.min(wanted.nth, count);
  const step = (by: 1 | -1) => setWanted({ text, nth: nth + by > count ? 1 : Math.max(1, nth + by) });
  return { reply, count, nth, step };
}
