import { useCallback, useMemo } from "react";
import type { Points } from "../../protocol/reclaiming.ts";
import { call } from "../connection/connection.ts";
import { useRead } from "../connection/use-read.ts";
import { within } from "./points.ts";

const RECENT_MS = 3600_000;

/** Each session's last hour before a sweep, by name. Empty while it is unread, or if it cannot be. */
export function useRecentHistory(machine: string, sweptAt: number): Map<string, Points> {
  const since = sweptAt - RECENT_MS;
  const { reply } = useRead(useCallback(() => call("history.read", { machine, since }), [machine, since]));
  return useMemo(
    () =>
      new Map(
        (reply?.ok ? reply.sessions : []).map(({ name, points }) => [name, within(points, since, sweptAt)]),
      ),
    [reply, since, sweptAt],
  );
}
