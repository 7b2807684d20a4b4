import type { InputOf } from "../../../protocol/operations.ts";
import { agentAt } from "../../agents/recognise.ts";
import { createProject, projectHolding } from "../../lifecycle/placement.ts";
import { createNode } from "../../lifecycle/start.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { whyAgentWillNotFit } from "../../reclaiming/forecast.ts";
import type { Core } from "../core.ts";
import type { Handler } from "../handler.ts";

async function resolvePlace(core: Core, place: InputOf<"node.create">["place"]) {
  const { layout, machines } = core;
  const named = "projectId" in place ? layout.project(place.projectId) : place;
  const { machine, tmux } = machines.get(named.machine);
  // tmux is asked first, so that a start which cannot work leaves no empty project behind.
  const [folder] = await Promise.all([resolveFolder(machine, named.folder), tmux.version()]);
  const project =
    "projectId" in place
      ? layout.project(place.projectId)
      : (projectHolding(layout, machine.id, folder) ?? createProject(core, machine.id, folder));
  return { project, folder };
}

export const nodeCreate: Handler<"node.create"> = async (core, { place, agent: agentName, ...wanted }) => {
  const command = agentName ? core.agents.named(agentName).commands.slice(0, 1) : wanted.command;
  const { project, folder } = await resolvePlace(core, place);
  const agent = agentAt(core.agents.all(), command?.[0] ?? "");
  const warning = agent && (await whyAgentWillNotFit(core, core.machines.get(project.machine), agent.name));
  const node = await createNode(core, project, { ...wanted, command, folder });
  return {
    nodeId: node.id,
    projectId: project.id,
    name: node.session.name,
    warnings: warning ? [warning] : [],
  };
};
