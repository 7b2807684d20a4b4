import type { Frame } from "../../protocol/workspace.ts";
import { callOrReport } from "../connection/connection.ts";
import { travelTo } from "../workspace/navigation.ts";

export async function addTerminal(projectId: string, frame?: Frame): Promise<void> {
  const reply = await callOrReport("Could not start a terminal", "node.create", {
    place: { projectId },
    frame,
  });
  if (reply.ok) travelTo(reply);
}
