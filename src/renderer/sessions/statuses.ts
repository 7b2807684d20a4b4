import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import { keepUnchanged } from "../workspace/keep-unchanged.ts";
import { idOf, type Status } from "./status.ts";

type Statuses = {
  loaded: boolean;
  /** False until this connection's first snapshot. */
  current: boolean;
  all: Status[];
  byNode: Map<string, Status>;
};

export const useStatuses = create<Statuses>(() => ({
  loaded: false,
  current: false,
  all: [],
  byNode: new Map(),
}));

export const useNodeStatus = (nodeId: string): Status | undefined =>
  useStatuses(({ byNode }) => byNode.get(nodeId));

function store(statuses: Status[], flags: Partial<Statuses>): void {
  const all = keepUnchanged(useStatuses.getState().all, statuses);
  const byNode = new Map(all.flatMap((status) => (status.nodeId ? [[status.nodeId, status] as const] : [])));
  useStatuses.setState({ ...flags, all, byNode });
}

export function followStatuses(client: Client): void {
  client.subscribe("sessions", (sessions) =>
    store(
      sessions.map((session) => ({ ...session, id: idOf(session.ref) })),
      { loaded: true, current: true },
    ),
  );
  // Without a supervisor, "working" would stay up for ever.
  void client.closed.then(() =>
    store(
      useStatuses
        .getState()
        .all.map((status) => ({ ...status, turn: status.turn && "unknown", memoryBytes: null })),
      { current: false },
    ),
  );
}
