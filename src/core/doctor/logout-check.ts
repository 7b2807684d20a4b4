import type { Check } from "../../protocol/operations.ts";
import { attempt } from "../../protocol/reply.ts";
import type { Logins } from "../machine/logins.ts";
import { logoutTrouble } from "../remedies/logout.ts";
import type { MoveParts } from "../remedies/move-over.ts";
import { checkOfTrouble } from "../remedies/trouble.ts";
import { type MachineHandle, refreshLogins } from "../sessions/handle.ts";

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
