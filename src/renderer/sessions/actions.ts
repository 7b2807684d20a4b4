import { useViews } from "../app/views.ts";
import { callOrReport } from "../connection/connection.ts";
import { closeNode, endSessions } from "../ending/requests.ts";
import { showToast } from "../ui/toasts.ts";
import { activeProjectOn, travelTo } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { type Status, titleOf } from "./status.ts";

/** A session with no node has no place on a canvas, and the sidebar is where it can be found. */
export function goToSession({ nodeId, projectId }: Status): void {
  if (nodeId && projectId) travelTo({ nodeId, projectId });
  else useViews.setState({ sidebar: true });
}

export async function endSession(status: Status): Promise<void> {
  const node = useWorkspace.getState().nodes.find(({ id }) => id === status.nodeId);
  if (node) return closeNode({ session: status.ref, title: node.title });
  const report = await endSessions([{ session: status.ref, name: titleOf(status) }]);
  if (report) showToast(report);
}

export async function adoptSession({ ref }: Status): Promise<void> {
  const reply = await callOrReport("Could not adopt the session", "session.adopt", {
    session: ref,
    projectId: activeProjectOn(ref.machine)?.id,
  });
  if (reply.ok) travelTo(reply);
}
