import type { SessionRef } from "../../protocol/names.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Scope } from "../window/scope.ts";

export async function addTerminal(
  { callOrReport, navigation }: Scope,
  projectId: string,
  frame?: Frame,
): Promise<void> {
  const reply = await callOrReport("Could not start a terminal", "node.create", {
    place: { projectId },
    frame,
  });
  if (reply.ok) navigation.travelTo(reply);
}

export async function addAgent(
  scope: Scope,
  { id: projectId, machine }: Project,
  agent: string,
): Promise<void> {
  // A forecast that failed is no reason to stand in the way.
  const forecast = await scope.call("agent.forecast", { machine, agent });
  if (forecast.ok && forecast.warning !== null) {
    const anyway = await scope.confirmation.ask({
      about: "risk",
      title: "This agent may not fit",
      summary: "To make room first, use Free memory in the session memory panel.",
      cautions: [forecast.warning],
      action: "Start anyway",
    });
    if (!anyway) return;
  }
  const reply = await scope.callOrReport("Could not start the agent", "node.create", {
    place: { projectId },
    agent,
  });
  if (reply.ok) scope.navigation.travelTo(reply);
}

/** Gives an orphan a node: in the active project if that is on its machine. Then goes there. */
export async function adopt({ navigation, call }: Scope, session: SessionRef) {
  const active = navigation.activeProject();
  const projectId = active?.machine === session.machine ? active.id : undefined;
  const reply = await call("session.adopt", { session, projectId });
  if (reply.ok) navigation.travelTo(reply);
  return reply;
}
