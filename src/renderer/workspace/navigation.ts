import { create } from "zustand";
import type { Project } from "../../protocol/workspace.ts";
import { call, callOrReport } from "../connection/connection.ts";
import { useWorkspace } from "./workspace.ts";

/** Where this window is. A reply can precede the snapshot that shows its result, so wishes wait here. */
type Navigation = {
  activeProjectId: string | null;
  wantedProjectId: string | null;
  /** The node that the canvas is to bring into view. */
  destinationNodeId: string | null;
  /** The node whose terminal takes the keyboard as soon as it exists. */
  focusNodeId: string | null;
};

export const useNavigation = create<Navigation>(() => ({
  activeProjectId: null,
  wantedProjectId: null,
  destinationNodeId: null,
  focusNodeId: null,
}));

export function useActiveProject(): Project | undefined {
  const activeProjectId = useNavigation((navigation) => navigation.activeProjectId);
  return useWorkspace(({ projects }) => projects.find(({ id }) => id === activeProjectId));
}

/** The active project, if it is on that machine. */
export function activeProjectOn(machine: string): Project | undefined {
  const { activeProjectId } = useNavigation.getState();
  const active = useWorkspace.getState().projects.find(({ id }) => id === activeProjectId);
  return active?.machine === machine ? active : undefined;
}

function settleActiveProject(): void {
  const { projects, lastActiveProjectId } = useWorkspace.getState();
  const { activeProjectId, wantedProjectId } = useNavigation.getState();
  const open = projects.filter((project) => project.open);
  const ifOpen = (projectId: string | null) => open.find(({ id }) => id === projectId);

  const wanted = ifOpen(wantedProjectId);
  const next = wanted ?? ifOpen(activeProjectId) ?? ifOpen(lastActiveProjectId) ?? open[0];
  useNavigation.setState({
    activeProjectId: next?.id ?? null,
    wantedProjectId: wanted ? null : wantedProjectId,
  });
}

useWorkspace.subscribe(settleActiveProject);

/** Shows a project in this window, reopening it if need be. */
export async function showProject(projectId: string): Promise<void> {
  useNavigation.setState({ wantedProjectId: projectId });
  settleActiveProject();
  if (useNavigation.getState().activeProjectId === projectId) {
    await call("project.update", { projectId, active: true });
    return;
  }
  const update = { projectId, open: true, active: true } as const;
  const reply = await callOrReport("Could not open the project", "project.update", update);
  if (!reply.ok)
    useNavigation.setState({ wantedProjectId: null, destinationNodeId: null, focusNodeId: null });
}

export function travelTo({ nodeId, projectId }: { nodeId: string; projectId: string }): void {
  useNavigation.setState({ destinationNodeId: nodeId, focusNodeId: nodeId });
  void showProject(projectId);
}

export const focusTerminal = (nodeId: string | null): void => useNavigation.setState({ focusNodeId: nodeId });

// A terminal that is slow to start must not take the keyboard from whatever the user turned to meanwhile.
window.addEventListener("pointerdown", () => focusTerminal(null), { capture: true });
