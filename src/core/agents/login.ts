import { askLoginShell } from "../machine/login-shell.ts";
import type { Machine } from "../machine/machine.ts";
import { quote } from "../support/programs.ts";
import type { Agent } from "./agent.ts";
import { pick, variablesToRead } from "./variables.ts";

/** `variables` are only those that are read out of an agent too. */
export type Login = { variables: Record<string, string>; installed: Set<string> };

export async function readLogin(machine: Machine, agents: Agent[]): Promise<Login> {
  const names = variablesToRead(agents);
  const commands = quote(...agents.map(({ commands }) => commands[0] ?? ""));
  const lines = await askLoginShell(
    machine,
    `env | grep -E '^(${names.join("|")})='; for name in ${commands}; do command -v "$name" >/dev/null && echo "$name"; done`,
  );
  return {
    variables: pick(Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2))), names),
    installed: new Set(
      agents.flatMap(({ name, commands }) => (lines.includes(commands[0] ?? "") ? name : [])),
    ),
  };
}
