import type { Check } from "../../protocol/operations/machines.ts";
import { attempt } from "../../protocol/reply.ts";
import type { AgentLibrary } from "../agents/library.ts";
import type { Logins } from "../machine/logins.ts";
import type { Machine } from "../machine/machine.ts";
import { findRoute } from "../machine/ssh/route.ts";
import { assertCanKeep } from "../machine/vault.ts";
import { assertHomeWritable } from "../machine/writable.ts";
import { logoutTrouble } from "../remedies/logout.ts";
import type { MoveParts } from "../remedies/move-over.ts";
import { checkOfTrouble } from "../remedies/trouble.ts";
import { type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import { NODETERM_WARNING, nodetermFolders } from "../sessions/nodeterm.ts";
import type { Profile } from "../store/profile.ts";
import { whyUnwritable } from "../store/profile-files.ts";
import { recentRestoration } from "../store/restore.ts";
import type { Store } from "../store/store.ts";
import type { Clock } from "../support/clock.ts";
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

export async function checkHome(machine: Machine): Promise<Check> {
  const written = await attempt(() => assertHomeWritable(machine).then(() => ({})));
  const remedy =
    "Make room there, or make it writable. Until then no agent there sleeps, and agents may lose their transcripts.";
  return asWarning(checkOf("home", written, () => "it can be written to", remedy));
}

export async function checkSealing(machine: Machine): Promise<Check> {
  const kept = await attempt(() => assertCanKeep(machine).then(() => ({})));
  const remedy = "Agents sleep only where openssl is installed and the home folder can be written.";
  return asWarning(checkOf("sleep", kept, () => "what a wake needs can be sealed and kept", remedy));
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
    const link = checkOf(
      machine.label,
      version,
      ({ text }) => `connected, ${text.trim()}`,
      `See what "ssh ${machine.link.destination} tmux -V" says.`,
    );
    const home = version.ok && (await checkHome(machine));
    return home && home.status !== "ok"
      ? { ...home, name: link.name, detail: `${link.detail}. ${home.detail}` }
      : link;
  });
  return [check, ...(await Promise.all(links))];
}

type Parts = Pick<Store, "settings" | "restoration"> & {
  profile: Profile;
  environment: NodeJS.ProcessEnv;
  clock: Clock;
};

export function checkDatabase({ profile, restoration, clock }: Parts): Check {
  const name = "database";
  const obstacle = whyUnwritable(profile);
  if (obstacle) {
    const remedy = "Make room there, or make it writable. Until then sessions can only be listed and ended.";
    return { name, status: "broken", detail: obstacle, remedy };
  }
  const restored = recentRestoration(restoration.get(), clock.now());
  if (!restored) return { name, status: "ok", detail: profile.database, remedy: null };
  const remedy = `Find out what did that. What was left of it is kept for a week in ${profile.backups}.`;
  return { name, status: "warning", detail: restored, remedy };
}

export function checkProfile(
  { settings, profile, environment }: Parts,
  isSupervisorSilent: boolean,
): Check[] {
  const problems = settings.problems();
  const checks: Check[] = [
    problems.length === 0
      ? { name: "settings", status: "ok", detail: profile.settings, remedy: null }
      : {
          name: "settings",
          status: settings.read().broken ? "broken" : "warning",
          detail: problems.join(" "),
          remedy: `Edit ${profile.settings}.`,
        },
  ];
  if (isSupervisorSilent) {
    checks.push({
      name: "supervisor",
      status: "broken",
      detail: "A supervisor holds this profile and does not answer.",
      remedy:
        'Continue it with "kill -CONT", or end it: its sessions live on. Its pid is in logs/supervisor.log in the profile.',
    });
  }
  if (nodetermFolders(environment).length > 0) {
    checks.push({
      name: "nodeterm",
      status: "warning",
      detail: "it is installed, and may end idle sessions of ours",
      remedy: NODETERM_WARNING,
    });
  }
  return checks;
}

function whySafe({ systemd, wsl }: Logins): string {
  if (wsl === "held") return "WSL is kept running for the sessions";
  if (wsl) return "WSL can be kept running once there is a session";
  if (!systemd) return "there is no systemd here, and sessions last as plain tmux's do";
  if (systemd.place === "system") return `sessions belong to no login, and last as long as ${systemd.unit}`;
  return systemd.linger
    ? "sessions outlive a logout: linger is on"
    : "sessions outlive a logout: systemd leaves a login's processes running";
}

/** Whether sessions outlive a logout: those that run, or else those that would start now. */
export async function checkLogout(parts: MoveParts, handle: MachineHandle): Promise<Check> {
  const name = "logout";
  const unknown = (detail: string): Check => ({
    name,
    status: "warning",
    detail: `Whether sessions outlive a logout is not known. ${detail}`,
    remedy: 'Mend that cause first. "loginctl user-status" shows where your processes run.',
  });
  const logins = await attempt(() => refreshLogins(handle));
  if (!logins.ok) return unknown(logins.reason);
  const trouble = logoutTrouble(parts, handle, logins);
  if (trouble) return checkOfTrouble(trouble);
  if (logins.systemd?.place === "login" && logins.systemd.killsAtLogout === null)
    return unknown("logind did not answer.");
  return { name, status: "ok", detail: whySafe(logins), remedy: null };
}
