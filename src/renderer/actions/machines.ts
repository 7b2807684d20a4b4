import { plural } from "../../protocol/format.ts";
import type { Scope } from "../window/scope.ts";

export const connectMachine = ({ callOrReport, supervisor }: Scope, machine: string) =>
  callOrReport(`Could not connect to ${supervisor.nameOfMachine(machine)}`, "machine.connect", { machine });

export const disconnectMachine = ({ callOrReport, supervisor }: Scope, machine: string) =>
  callOrReport(`Could not disconnect from ${supervisor.nameOfMachine(machine)}`, "machine.disconnect", {
    machine,
  });

export async function forgetMachine(scope: Scope, machine: string): Promise<void> {
  const name = scope.supervisor.nameOfMachine(machine);
  const workspace = scope.supervisor.workspace.getState();
  const projects = workspace.projects.filter((project) => project.machine === machine);
  const nodes = workspace.nodes.filter(({ session }) => session.machine === machine);
  const names = projects.map((project) => `“${project.name}”`).join(", ");
  const confirmed = await scope.confirmation.ask({
    about: "risk",
    title: `Forget ${name}?`,
    summary: `This is for a machine that is gone for good. It removes ${plural(projects.length, "project")} (${names}) and ${plural(nodes.length, "node")} from Moorage, and cannot be undone.`,
    cautions: ["Nothing is ended. Any session that still runs there goes on running, and keeps its memory."],
    action: "Forget machine",
  });
  if (confirmed) await scope.callOrReport(`Could not forget ${name}`, "machine.forget", { machine });
}
