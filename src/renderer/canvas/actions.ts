import type { CanvasNode, Frame, Project } from "../../protocol/workspace.ts";
import { call, callOrReport } from "../connection/connection.ts";
import { confirm } from "../ending/question.ts";
import { sleepSession } from "../sleep/requests.ts";
import { showToast } from "../ui/toasts.ts";
import { focusTerminal, travelTo, useNavigation } from "../workspace/navigation.ts";
import { useSelection } from "./selection.ts";

export async function addTerminal(projectId: string, frame?: Frame): Promise<void> {
  const reply = await callOrReport("Could not start a terminal", "node.create", {
    place: { projectId },
    frame,
  });
  if (reply.ok) travelTo(reply);
}

export async function addAgent({ id: projectId, machine }: Project, agent: string): Promise<void> {
  // A forecast that failed is no reason to stand in the way.
  const forecast = await call("agent.forecast", { machine, agent });
  if (forecast.ok && forecast.warning !== null) {
    const anyway = await confirm({
      about: "risk",
      title: "This agent may not fit",
      summary: "To make room first, use Free memory in the session memory panel.",
      cautions: [forecast.warning],
      action: "Start anyway",
    });
    if (!anyway) return;
  }
  const reply = await callOrReport("Could not start the agent", "node.create", {
    place: { projectId },
    agent,
  });
  if (reply.ok) travelTo(reply);
}

export async function sleepNode({ session, title }: CanvasNode): Promise<void> {
  const report = await sleepSession(session, title);
  // A clean sleep needs no words: the node itself says what it gave back.
  if (report && report.tone !== "success") showToast(report);
}

export function startRenaming(nodeId: string): void {
  focusTerminal(null);
  useSelection.setState({ renamingId: nodeId });
}

export function toggleMaximised(nodeId: string): void {
  useSelection.setState(({ maximised }) => ({ currentId: nodeId, maximised: !maximised }));
  useNavigation.setState({ destinationNodeId: nodeId, focusNodeId: nodeId });
}
