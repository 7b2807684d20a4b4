import type { Handler } from "../handler.ts";

export const agentsInstalled: Handler<"agents.installed"> = async (
  { agents, machines },
  { machine, refresh },
) => {
  const { installed } = await agents.login(machines.get(machine), refresh);
  return { agents: agents.all().flatMap(({ name, label }) => (installed.has(name) ? { name, label } : [])) };
};
