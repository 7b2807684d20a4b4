import type { CanvasNode, Project } from "../../protocol/workspace.ts";
import type { Status } from "../supervisor/status.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";
import { releaseKeyboard } from "../window/selection.ts";

export function startRenaming({ navigation, selection }: Scope, { id }: CanvasNode): void {
  navigation.focusTerminal(null);
  selection.setState({ renamingId: id });
}

export function toggleMaximised({ selection, navigation }: Scope, nodeId: string): void {
  selection.setState(({ maximised }) => ({ currentId: nodeId, maximised: !maximised }));
  navigation.setState({ destinationNodeId: nodeId, focusNodeId: nodeId });
}

/** Gives the keyboard to the project's terminal that was used last, other than one that is `leaving`. */
export function returnToTerminal(
  { supervisor, navigation, selection, stacking }: Scope,
  leaving?: CanvasNode,
): void {
  const { activeProjectId, focusNodeId, isStandingIn } = navigation.getState();
  if (isStandingIn || (focusNodeId && focusNodeId !== leaving?.id)) return;
  navigation.focusTerminal(null);
  const { nodes } = supervisor.workspace.getState();
  const nodeId = stacking.topmostOf(
    nodes.flatMap(({ id, projectId }) => (projectId === activeProjectId && id !== leaving?.id ? id : [])),
  );
  // One Enter too many, meant for the ending, would answer its question.
  const isAsking = leaving && supervisor.statuses.getState().byNode.get(nodeId ?? "")?.turn === "needs-you";
  if (nodeId && !isAsking) selection.offerKeyboard(nodeId);
}

export function enterProject(scope: Scope, project: Project): void {
  scope.navigation.showTab(project);
  if (scope.supervisor.workspace.getState().nodes.some(({ projectId }) => projectId === project.id))
    releaseKeyboard();
  returnToTerminal(scope);
}

export function openFind({ navigation, finding }: Scope, { id: nodeId }: CanvasNode, text?: string): void {
  navigation.focusTerminal(null);
  finding.setState((last) => ({ nodeId, text: text ?? last.text, asked: last.asked + 1 }));
}

export function closeFind({ finding }: Scope, nodeId: string): void {
  if (finding.getState().nodeId === nodeId) finding.setState({ nodeId: null });
}

export async function saveDrafts({ supervisor, toasts }: Scope, nodeIds: string[]): Promise<void> {
  const reply = await supervisor.drafts.save(nodeIds);
  if (!reply.ok) toasts.show(reportOnFailure("Could not save the layout", reply));
}

export const togglePin = ({ callOrReport }: Scope, { id: nodeId, pinned }: CanvasNode) =>
  callOrReport("Could not change the pin", "node.pin", { nodeId, pinned: !pinned });

export const markRead = ({ callOrReport }: Scope, { ref: session, unread }: Status) =>
  unread && callOrReport("Could not mark it as read", "session.markRead", { session, at: unread.at });
