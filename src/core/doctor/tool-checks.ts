import type { Check } from "../../protocol/operations.ts";
import { attempt } from "../../protocol/reply.ts";
import { outputOf } from "../machine/run-program.ts";
import { findRoute } from "../machine/ssh/route.ts";
import { machineStatuses } from "../sessions/links.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { Core } from "../supervisor/core.ts";
import { checkOf } from "./check.ts";

/** Moorage works without either, so what is wrong here is only a warning. */
const asWarning = (check: Check): Check =>
  check.status === "broken" ? { ...check, status: "warning" } : check;

export async function checkAgents({ agents }: Core, handle: MachineHandle): Promise<Check> {
  const found = await attempt(async () => {
    const { installed } = await agents.login(handle, true);
    const labels = agents.all().flatMap(({ name, label }) => (installed.has(name) ? label : []));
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
export async function checkSsh(core: Core): Promise<Check[]> {
  const remotes = machineStatuses(core).filter(({ destination }) => destination !== null);
  const client = await attempt(async () => {
    const result = await core.machines.local.machine.run(["ssh", "-V"], { timeoutMs: 5000 });
    outputOf("ssh", result);
    await findRoute("localhost", core.environment);
    return { version: result.stderr.trim() };
  });
  const check = checkOf(
    "ssh",
    client,
    ({ version }) => version,
    "Install OpenSSH's client, and mend the SSH config if that is named here.",
  );
  if (!client.ok) return [remotes.length > 0 ? check : asWarning(check)];

  const links = remotes.map(async ({ id, label, destination }) => {
    const version = await attempt(async () => ({
      text: outputOf("tmux", await core.machines.get(id).machine.run(["tmux", "-V"], { timeoutMs: 5000 })),
    }));
    return checkOf(
      label,
      version,
      ({ text }) => `connected, ${text.trim()}`,
      `See what "ssh ${destination} tmux -V" says.`,
    );
  });
  return [check, ...(await Promise.all(links))];
}
