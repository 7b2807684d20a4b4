import type { Logins } from "../machine/logins.ts";

/**
 * Whether a new tmux server needs a scope of its own. In a login's scope it outlives the logout as plain tmux
 * does, and keeps the user's manager up, which would otherwise stop with every scope in it. Below that manager
 * it has nothing to lose, and must not share the fate of a service or a terminal.
 */
export const needsOwnScope = ({ systemd }: Logins): boolean =>
  systemd?.place === "manager" || (systemd?.place === "login" && systemd.killsAtLogout === true);

/** What will end the server at a logout: its login's end, or that of the user's manager. */
export function endedAtLogoutBy(logins: Logins): "login" | "manager" | null {
  const { systemd, serverPid } = logins;
  if (!systemd) return null;
  const place = serverPid === null && needsOwnScope(logins) ? "manager" : systemd.place;
  if (place === "login" && systemd.killsAtLogout) return "login";
  return place === "manager" && !systemd.linger ? "manager" : null;
}
