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

export async function addAgent(projectId: string, agent: string): Promise<void> {
  const reply = await callOrReport("Could not start the agent", "node.create", {
    place: { projectId },
    agent,
  });
  if (reply.ok) travelTo(reply);
}
