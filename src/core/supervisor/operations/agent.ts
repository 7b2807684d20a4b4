import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"agent"> = {
  async "agent.installed"({ agents, machines }, { machine, refresh }) {
    const installed = await agents.installed(machines.get(machine).machine, refresh);
    return { agents: installed.map(({ name, label }) => ({ name, label })) };
  },
};
