import { useCallback, useEffect, useRef, useState } from "react";
import type { Reply } from "../../protocol/reply.ts";

/** Reads on mounting, where the supervisor's cache may answer, and past that cache on `refresh`. */
export function useRead<Answer extends Reply>(read: (refresh: boolean) => Promise<Answer>) {
  const [reply, setReply] = useState<Answer | null>(null);
  const [reading, setReading] = useState(true);
  const latest = useRef(0);

  const load = useCallback(
    async (refresh: boolean) => {
      const ticket = ++latest.current;
      setReading(true);
      const fresh = await read(refresh);
      if (ticket !== latest.current) return;
      setReply(fresh);
      setReading(false);
    },
    [read],
  );

  useEffect(() => {
    void load(false);
  }, [load]);

  return { reply, reading, refresh: () => load(true) };
}
