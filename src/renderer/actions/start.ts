import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { Frame, Project } from "../../protocol/workspace.ts";
import type { Scope } from "../window/scope.ts";

async function start(scope: Scope, what: string, input: InputOf<"node.create">): Promise<void> {
  const reply = await scope.callOrReport(`Could not start ${what}`, "node.create", input);
  if (reply.ok) scope.navigation.travelTo(reply);
}

export const addTerminal = (scope: Scope, projectId: string, frame?: Frame) =>
  start(scope, "a terminal", { place: { projectId }, frame });

export async function addAgent(scope: Scope, { id, machine }: Project, agent: string): Promise<void> {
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
  await start(scope, "the agent", { place: { projectId: id }, agent });
}

/** Gives an orphan a node: in the active project if that is on its machine. */
export function adopt({ navigation, call }: Scope, session: SessionRef) {
  const active = navigation.activeProject();
  const projectId = active?.machine === session.machine ? active.id : undefined;
  return call("session.adopt", { session, projectId });
}
