import type { Check } from "../../protocol/operations.ts";
import { attempt } from "../../protocol/reply.ts";
import type { AgentLibrary } from "../agents/library.ts";
import type { Machine } from "../machine/machine.ts";
import { findRoute } from "../machine/ssh/route.ts";
import { outputOf } from "../support/programs.ts";
import { checkOf } from "./check.ts";

/** Moorage works without either, so what is wrong here is only a warning. */
const asWarning = (check: Check): Check =>
  check.status === "broken" ? { ...check, status: "warning" } : check;

export async function checkAgents(agents: AgentLibrary, machine: Machine): Promise<Check> {
  const found = await attempt(async () => {
    const labels = (await agents.installed(machine, true)).map(({ label }) => label);
    if (labels.length === 0) throw new Error("none is on the login shell's PATH");
    return { labels };
  });
  return asWarning(
    checkOf(
      "agents",
      found,
      ({ labels }) => labels.join(", "),
      'Install one, or add yours to the setting "agents".',
    ),
  );
}

/** ssh itself, and every machine that has a project. */
export async function checkSsh(
  local: Machine,
  remotes: Machine[],
  environment: NodeJS.ProcessEnv,
): Promise<Check[]> {
  const client = await attempt(async () => {
    const result = await local.run(["ssh", "-V"], { timeoutMs: 5000 });
    outputOf("ssh", result);
    await findRoute("localhost", environment);
    return { version: result.stderr.trim() };
  });
  const check = checkOf(
    "ssh",
    client,
    ({ version }) => version,
    "Install OpenSSH's client, and mend the SSH config if that is named here.",
  );
  if (!client.ok) return [remotes.length > 0 ? check : asWarning(check)];

  const links = remotes.map(async (machine) => {
    const version = await attempt(async () => ({
      text: outputOf("tmux", await machine.run(["tmux", "-V"], { timeoutMs: 5000 })),
    }));
    return checkOf(
      machine.label,
      version,
      ({ text }) => `connected, ${text.trim()}`,
      `See what "ssh ${machine.link.destination} tmux -V" says.`,
    );
  });
  return [check, ...(await Promise.all(links))];
}
