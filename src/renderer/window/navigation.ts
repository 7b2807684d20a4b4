import { createStore } from "zustand";
import type { CanvasNode } from "../../protocol/workspace.ts";
import type { Status } from "../supervisor/status.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import { follow } from "../ui/stores.ts";
import type { AppWindow } from "./window.ts";

/** Where this window is. A reply can precede the snapshot that shows its result, so wishes wait here. */
type Navigation = {
  activeProjectId: string | null;
  wantedProjectId: string | null;
  /** The node that the canvas is to bring into view. */
  destinationNodeId: string | null;
  /** The node whose terminal takes the keyboard as soon as it exists. */
  focusNodeId: string | null;
};

const NO_WISHES = { wantedProjectId: null, destinationNodeId: null, focusNodeId: null };

export function createNavigation(
  supervisor: Supervisor,
  { views, toasts, chosenRelay }: AppWindow,
  signal: AbortSignal,
) {
  const { workspace, call, relay } = supervisor;
  const navigation = createStore<Navigation>(() => ({ activeProjectId: null, ...NO_WISHES }));
  const activeProject = () =>
    workspace.getState().projects.find(({ id }) => id === navigation.getState().activeProjectId);
  const focusTerminal = (nodeId: string | null) => navigation.setState({ focusNodeId: nodeId });

  function settleActiveProject(): void {
    const { projects, lastActiveProjectId } = workspace.getState();
    const { activeProjectId, wantedProjectId } = navigation.getState();
    const open = projects.filter((project) => project.open);
    const ifOpen = (projectId: string | null) => open.find(({ id }) => id === projectId);

    const wanted = ifOpen(wantedProjectId);
    const next = wanted ?? ifOpen(activeProjectId) ?? ifOpen(lastActiveProjectId) ?? open[0];
    navigation.setState({
      activeProjectId: next?.id ?? null,
      wantedProjectId: wanted ? null : wantedProjectId,
    });
  }

  /** Its tabs are the ones that the window shows a canvas of. */
  const comeToFront = () => chosenRelay.setState({ destination: relay?.destination ?? null });

  /** A relay's tab is opened and closed only here, and not in the windows of its own machine. */
  const setOpen = (projectId: string, open: boolean) =>
    relay
      ? relay.callHome("relay.showProject", { destination: relay.destination, projectId, open })
      : call("project.update", { projectId, open });

  /** Shows a project's canvas in this window, reopening the project if need be. */
  async function showProject(projectId: string): Promise<void> {
    if (views.getState().inbox) views.toggle("inbox");
    navigation.setState({ wantedProjectId: projectId });
    settleActiveProject();
    comeToFront();
    const isOpen = activeProject()?.id === projectId;
    if (isOpen) return void (await call("project.update", { projectId, active: true }));
    const reply = await (relay
      ? setOpen(projectId, true)
      : call("project.update", { projectId, open: true, active: true }));
    if (reply.ok) return;
    toasts.show(reportOnFailure("Could not open the project", reply));
    navigation.setState(NO_WISHES);
  }

  function travelTo({ nodeId, projectId }: { nodeId: string; projectId: string }): void {
    navigation.setState({ destinationNodeId: nodeId, focusNodeId: nodeId });
    void showProject(projectId);
  }

  const travelToNode = ({ id, projectId }: CanvasNode) => travelTo({ nodeId: id, projectId });

  /** A session with no node has no place on a canvas, and the sidebar is where it can be found. */
  function travelToSession({ nodeId, projectId }: Status): void {
    if (nodeId && projectId) travelTo({ nodeId, projectId });
    else views.setState({ sidebar: true });
  }

  settleActiveProject();
  follow(workspace, signal, settleActiveProject);
  // A terminal that is slow to start must not take the keyboard from whatever the user turned to meanwhile.
  window.addEventListener("pointerdown", () => focusTerminal(null), { capture: true, signal });
  return {
    ...navigation,
    activeProject,
    comeToFront,
    setOpen,
    focusTerminal,
    showProject,
    travelTo,
    travelToNode,
    travelToSession,
  };
}
