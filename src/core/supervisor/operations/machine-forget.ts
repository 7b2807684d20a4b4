import { removeNode } from "../../lifecycle/remember.ts";
import { isReachable } from "../../machine/machine.ts";
import type { Handler } from "../handler.ts";

export const machineForget: Handler<"machine.forget"> = (core, input) => {
  const { machine } = core.machines.get(input.machine);
  if (isReachable(machine))
    throw new Error(
      `${machine.label} can be reached. Delete its projects instead, which ends their sessions.`,
    );
  for (const { id } of core.layout.projects().filter((project) => project.machine === machine.id)) {
    for (const node of core.layout.nodes(id)) removeNode(core, node.id);
    core.layout.removeProject(id);
  }
  machine.link?.disconnect();
  return {};
};
