import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { Workspace } from "../../protocol/workspace.ts";
import { call, useConnection } from "../connection/connection.ts";
import { keepUnchanged } from "./keep-unchanged.ts";

type WorkspaceState = Workspace & { loaded: boolean; welcomeFailure: string | null };

export const useWorkspace = create<WorkspaceState>(() => ({
  loaded: false,
  welcomeFailure: null,
  projects: [],
  nodes: [],
  lastActiveProjectId: null,
}));

export function followWorkspace(client: Client): void {
  client.subscribe("workspace", ({ projects, nodes, lastActiveProjectId }) =>
    useWorkspace.setState((before) => ({
      loaded: true,
      projects: keepUnchanged(before.projects, projects),
      nodes: keepUnchanged(before.nodes, nodes),
      lastActiveProjectId,
    })),
  );
}

export async function welcome(): Promise<void> {
  useWorkspace.setState({ welcomeFailure: null });
  const reply = await call("workspace.welcome", {});
  if (!reply.ok && useConnection.getState().client) useWorkspace.setState({ welcomeFailure: reply.reason });
}
