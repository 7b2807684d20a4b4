import { createStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import type { Status } from "../supervisor/status.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import { follow } from "../ui/stores.ts";
import { ownStorage } from "./storage.ts";
import type { AppWindow } from "./window.ts";

/** Where this window is. A reply can precede the snapshot that shows its result, so wishes wait here. */
type Navigation = {
  activeProjectId: string | null;
  wantedProjectId: string | null;
  /** The node that the canvas is to bring into view. */
  destinationNodeId: string | null;
  /** The node whose terminal takes the keyboard as soon as it exists. */
  focusNodeId: string | null;
  /** That node is being travelled to or made, so what is typed meanwhile is for it. Null if it is not. */
  arrival: { isNewShell?: boolean; hasLostKey?: boolean } | null;
  /** It is in front only because another tab has gone, and so must not get the keys that were meant for that. */
  isStandingIn: boolean;
};

const NO_WISHES = { wantedProjectId: null, destinationNodeId: null, focusNodeId: null, arrival: null };

export function createNavigation(
  supervisor: Supervisor,
  { views, toasts, chosenRelay }: AppWindow,
  signal: AbortSignal,
) {
  const { workspace, call, relay } = supervisor;
  const navigation = createStore<Navigation>(() => ({
    activeProjectId: null,
    isStandingIn: false,
    ...NO_WISHES,
  }));
  const activeProject = () =>
    workspace.getState().projects.find(({ id }) => id === navigation.getState().activeProjectId);
  const focusTerminal = (nodeId: string | null) =>
    navigation.setState({ focusNodeId: nodeId, arrival: null });

  const destination = relay?.destination ?? null;
  const isChosen = () => chosenRelay.getState().destination === destination;
  /** Its tabs are the ones that the window shows a canvas of. */
  const comeToFront = () => chosenRelay.setState({ destination });

  /** Where this window was before a reload or a quit. The supervisor knows only where any window was last. */
  const lastHere = createStore<{ projectId: string | null }>()(
    persist(() => ({ projectId: null as string | null }), {
      name: `project ${destination ?? ""}`,
      storage: createJSONStorage(() => ownStorage),
    }),
  );

  function settleActiveProject(): void {
    const { projects, lastActiveProjectId } = workspace.getState();
    const { activeProjectId, wantedProjectId } = navigation.getState();
    const open = projects.filter((project) => project.open);
    const ifOpen = (projectId: string | null) => open.find(({ id }) => id === projectId);

    const wanted = ifOpen(wantedProjectId);
    const next = wanted ?? ifOpen(lastHere.getState().projectId) ?? ifOpen(lastActiveProjectId) ?? open[0];
    if (next && next.id !== activeProjectId) lastHere.setState({ projectId: next.id });
    navigation.setState({
      activeProjectId: next?.id ?? null,
      wantedProjectId: wanted ? null : wantedProjectId,
      ...(!wanted && activeProjectId !== null && next?.id !== activeProjectId && { isStandingIn: true }),
    });
    if (wanted) comeToFront();
  }

  /** A relay's tab is opened and closed only here, and not in the windows of its own machine. */
  const setOpen = (projectId: string, open: boolean) =>
    relay
      ? relay.callHome("relay.showProject", { destination: relay.destination, projectId, open })
      : call("project.update", { projectId, open });

  const leaveInbox = () => views.getState().inbox && views.toggle("inbox");

  /** Shows a project's canvas in this window, reopening the project if need be. */
  async function showProject(projectId: string): Promise<void> {
    leaveInbox();
    navigation.setState({ wantedProjectId: projectId, isStandingIn: false });
    settleActiveProject();
    const isOpen = activeProject()?.id === projectId;
    if (isOpen && supervisor.connection.getState().access === "full")
      await call("project.update", { projectId, active: true });
    if (isOpen) return;
    const reply = await (relay
      ? setOpen(projectId, true)
      : call("project.update", { projectId, open: true, active: true }));
    if (reply.ok) return;
    toasts.show(reportOnFailure("Could not open the project", reply));
    navigation.setState(NO_WISHES);
  }

  /** Null is the tab of a relay that has no project. */
  function showTab(project: Project | null): void {
    focusTerminal(null);
    if (project) return void showProject(project.id);
    leaveInbox();
    comeToFront();
  }

  function travelTo(
    { nodeId, projectId }: { nodeId: string; projectId: string },
    arrival: Navigation["arrival"] = {},
  ): void {
    navigation.setState({ destinationNodeId: nodeId, focusNodeId: nodeId, arrival });
    void showProject(projectId);
  }

  // A relay chooses when it answers, and must not get the keys that the user has begun to type elsewhere.
  let timesTurnedAway = 0;
  function turnAway(): void {
    if (!relay || isChosen()) return;
    timesTurnedAway++;
    if (navigation.getState().wantedProjectId) navigation.setState(NO_WISHES);
  }

  /** Called before a request, it gives the `travelTo` for its reply. */
  function travelLater(): typeof travelTo {
    const before = timesTurnedAway;
    return (place) => void (timesTurnedAway === before && travelTo(place));
  }

  const travelToNode = ({ id, projectId }: CanvasNode) => travelTo({ nodeId: id, projectId });

  /** A session with no node has no place on a canvas, and the sidebar is where it can be found. */
  function travelToSession({ nodeId, projectId }: Status): void {
    if (nodeId && projectId) travelTo({ nodeId, projectId });
    else views.setState({ sidebar: true });
  }

  settleActiveProject();
  follow(workspace, signal, settleActiveProject);
  follow(chosenRelay, signal, turnAway);
  const onKey = ({ target }: Event) =>
    target instanceof Element && target.matches("input, textarea") && turnAway();
  window.addEventListener("keydown", onKey, { capture: true, signal });
  // A terminal that is slow to start must not take the keyboard from whatever the user turned to meanwhile.
  window.addEventListener("pointerdown", () => focusTerminal(null), { capture: true, signal });
  return {
    ...navigation,
    activeProject,
    comeToFront,
    setOpen,
    focusTerminal,
    showProject,
    showTab,
    travelLater,
    travelTo,
    travelToNode,
    travelToSession,
  };
}
