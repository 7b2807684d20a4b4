import { useCallback, useEffect, useRef, useState } from "react";
import type { ReplyOf } from "../../protocol/operations.ts";
import { call } from "../connection/connection.ts";

/** Sweeps once on mounting, and then only when asked. */
export function useSweep(machine: string) {
  const [reply, setReply] = useState<ReplyOf<"machine.sweep"> | null>(null);
  const [sweeping, setSweeping] = useState(true);
  const latest = useRef(0);

  const refresh = useCallback(async () => {
    const ticket = ++latest.current;
    setSweeping(true);
    // An old measurement stays up meanwhile. An old failure has nothing to show.
    setReply((last) => (last?.ok ? last : null));
    const fresh = await call("machine.sweep", { machine });
    if (ticket !== latest.current) return;
    setReply(fresh);
    setSweeping(false);
  }, [machine]);

  useEffect(() => {
    void refresh();
  }, [refresh]);

  return { reply, sweeping, refresh };
}
