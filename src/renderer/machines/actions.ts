import { plural } from "../../protocol/format.ts";
import { callOrReport } from "../connection/connection.ts";
import { confirm } from "../ending/question.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { nameOfMachine } from "./machines.ts";

export const connectMachine = (machine: string) =>
  callOrReport(`Could not connect to ${nameOfMachine(machine)}`, "machine.connect", { machine });

export const disconnectMachine = (machine: string) =>
  callOrReport(`Could not disconnect from ${nameOfMachine(machine)}`, "machine.disconnect", { machine });

export async function forgetMachine(machine: string): Promise<void> {
  const name = nameOfMachine(machine);
  const workspace = useWorkspace.getState();
  const projects = workspace.projects.filter((project) => project.machine === machine);
  const nodes = workspace.nodes.filter(({ session }) => session.machine === machine);
  const names = projects.map((project) => `“${project.name}”`).join(", ");
  const confirmed = await confirm({
    about: "risk",
    title: `Forget ${name}?`,
    summary: `This is for a machine that is gone for good. It removes ${plural(projects.length, "project")} (${names}) and ${plural(nodes.length, "node")} from Moorage, and cannot be undone.`,
    cautions: ["Nothing is ended. Any session that still runs there goes on running, and keeps its memory."],
    action: "Forget machine",
  });
  if (confirmed) await callOrReport(`Could not forget ${name}`, "machine.forget", { machine });
}
