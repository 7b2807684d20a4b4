import type { Points } from "../../protocol/reclaiming.ts";
import { call } from "../connection/connection.ts";
import { within } from "./points.ts";

const RECENT_MS = 3600_000;

/** Each session's last hour before a sweep, by name. Empty if it cannot be read. */
export async function readRecentHistory(machine: string, sweptAt: number): Promise<Map<string, Points>> {
  const since = sweptAt - RECENT_MS;
  const reply = await call("history.read", { machine, since });
  return new Map(
    (reply.ok ? reply.sessions : []).map(({ name, points }) => [name, within(points, since, sweptAt)]),
  );
}
