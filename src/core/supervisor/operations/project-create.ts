import { createProject } from "../../lifecycle/placement.ts";
import { resolveFolder } from "../../machine/folders.ts";
import type { Handler } from "../handler.ts";

export const projectCreate: Handler<"project.create"> = async (core, input) => {
  const { machine } = core.machines.get(input.machine);
  const folder = await resolveFolder(machine, input.folder);
  return { projectId: createProject(core, machine.id, folder, input.name).id };
};
