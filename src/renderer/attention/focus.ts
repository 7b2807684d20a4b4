import { showSheet } from "../app/views.ts";
import { travelTo } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { showThisWindow } from "./notify.ts";

/** What `moorage focus` asks of the window that owns a node. */
export function focusNode(nodeId: string): void {
  const node = useWorkspace.getState().nodes.find(({ id }) => id === nodeId);
  if (!node) return;
  showSheet(null);
  showThisWindow();
  travelTo({ nodeId, projectId: node.projectId });
}
