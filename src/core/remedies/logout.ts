import { type Logins, WSL_KEEPER } from "../machine/logins.ts";
import { endedAtLogoutBy } from "../policy/logout.ts";
import { type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import { pollUntil } from "../support/clock.ts";
import { runScript } from "../support/programs.ts";
import { HOW_TO_MOVE, type MoveParts, offerToMove } from "./move-over.ts";
import type { Trouble } from "./trouble.ts";

const ENABLE_LINGER = `loginctl --no-ask-password enable-linger "$(id -un)" ||
{ echo "An administrator can run: loginctl enable-linger $(id -un)" >&2; exit 1; }`;

/** What Windows itself starts counts as use of the distribution. This ends with the tmux server. */
const HOLD_WSL = `PATH=$PATH:/mnt/c/Windows/System32
name=\${WSL_DISTRO_NAME:-$(wslpath -m / | sed 's|/$||; s|.*/||')}
command -v wsl.exe >/dev/null || { echo "wsl.exe cannot be run from this distribution." >&2; exit 1; }
setsid wsl.exe -d "$name" --exec sh -c 'while [ -d /proc/$1 ]; do sleep 30; done' ${WSL_KEEPER} "$1" >/dev/null 2>&1 &`;

async function enableLinger(handle: MachineHandle): Promise<string> {
  await runScript(handle.machine, ENABLE_LINGER, [], 30_000);
  if (!(await refreshLogins(handle)).systemd?.linger) throw new Error("Linger is still off.");
  return `Linger is on for you on ${handle.machine.label}. "loginctl disable-linger" turns it off again.`;
}

async function holdWsl(handle: MachineHandle, serverPid: number): Promise<string> {
  await runScript(handle.machine, HOLD_WSL, [String(serverPid)]);
  const isHeld = async () => (await refreshLogins(handle)).wsl === "held";
  if (!(await pollUntil(isHeld, 10_000, 500)))
    throw new Error("wsl.exe did not start the process that holds WSL.");
  return "WSL now stays up for as long as this tmux server runs.";
}

function whatNeedsLinger(logins: Logins): { who: string; why: string } | null {
  const { systemd } = logins;
  if (endedAtLogoutBy(logins) === "manager")
    return { who: "Sessions end", why: "systemd ends every session here soon after your last logout." };
  return systemd?.daemonInstalled && !systemd.linger
    ? { who: "The daemon stops", why: "systemd stops the installed daemon soon after your last logout." }
    : null;
}

/** What ends sessions or the daemon when the user leaves, whatever we do without their consent. */
export function logoutTrouble(parts: MoveParts, handle: MachineHandle, logins: Logins): Trouble | null {
  const { id, label } = handle.machine;
  const { serverPid } = logins;
  const common = { name: "logout", machine: id, status: "warning" } as const;
  if (endedAtLogoutBy(logins) === "login") {
    return {
      ...common,
      title: `Sessions end at logout on ${label}`,
      cause:
        "The tmux server runs within one login, and systemd ends it with that login (KillUserProcesses).",
      remedy: HOW_TO_MOVE,
      mend: offerToMove(parts, handle, handle.machine.socket),
    };
  }
  const needy = whatNeedsLinger(logins);
  if (needy) {
    return {
      ...common,
      title: `${needy.who} at logout on ${label}`,
      cause: needy.why,
      remedy: 'With linger ("loginctl enable-linger"), your programs go on while you are logged out.',
      mend: { id: "linger", action: "Turn linger on", apply: () => enableLinger(handle) },
    };
  }
  if (logins.wsl !== "unheld" || serverPid === null) return null;
  return {
    ...common,
    title: "Sessions can end with the last WSL window",
    cause:
      "WSL stops a distribution, with every session in it, once nothing that Windows started runs there.",
    remedy: "One idle process, started through wsl.exe, keeps it up while the tmux server runs.",
    mend: { id: "hold WSL", action: "Keep WSL running", apply: () => holdWsl(handle, serverPid) },
  };
}

/** A server that was started where its sessions share a fate with each other, or with a service. */
export function sharedUnitTrouble(parts: MoveParts, handle: MachineHandle, logins: Logins): Trouble | null {
  const { systemd, serverPid } = logins;
  if (!systemd || serverPid === null) return null;
  const { place, unit, endsTogether } = systemd;
  const inService = place === "manager" && unit.endsWith(".service");
  if (!inService && !endsTogether) return null;
  const canMove = place !== "system";
  return {
    name: "server's unit",
    machine: handle.machine.id,
    status: "warning",
    title: `Sessions on ${handle.machine.label} can all end at once`,
    cause: endsTogether
      ? `The tmux server shares ${unit} with other processes. If one runs out of memory, systemd ends them all.`
      : `The tmux server runs within ${unit}, so stopping or restarting that can end every session.`,
    remedy: canMove ? HOW_TO_MOVE : `Set OOMPolicy=continue for ${unit}.`,
    mend: canMove ? offerToMove(parts, handle, handle.machine.socket) : undefined,
  };
}
