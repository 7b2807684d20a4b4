import { createProject } from "../../lifecycle/placement.ts";
import { resolveFolder } from "../../machine/folders.ts";
import type { Handler } from "../handler.ts";

export const projectCreate: Handler<"project.create"> = async ({ layout, machines }, input) => {
  const { machine } = machines.get(input.machine);
  return {
    projectId: createProject(layout, machine.id, await resolveFolder(machine, input.folder), input.name).id,
  };
};
