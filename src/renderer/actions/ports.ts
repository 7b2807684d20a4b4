import type { Forward } from "../../protocol/forwards.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { isDown } from "../supervisor/machines.ts";
import { isOwnHost } from "../ui/addresses.ts";
import { inDesktopShell } from "../ui/platform.ts";
import type { Scope } from "../window/scope.ts";
import { callHomeOrReport } from "./from-home.ts";
import { onSupervisor } from "./on-supervisor.ts";

/** These reach a forward as they are, and a page's cookies and redirects may depend on its name. */
const KEPT_HOST = /^(localhost|.+\.localhost|127\.0\.0\.1)$/;

type PortAddress = { machine: string; url: URL; session: SessionRef | null };

export const addressOfPort = (port: number): URL => new URL(`http://localhost:${port}`);

export const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === "https:" ? 443 : 80);

/** An address such as localhost:3000, printed on another machine, would open something else here. */
export const needsForward = ({ supervisor }: Scope, machine: string, { hostname }: URL): boolean =>
  supervisor.isElsewhere(machine) && isOwnHost(hostname);

/** Null if the browser blocks it. `noopener` would hide that, and leave no way to lead it anywhere. */
function blankTab(): Window | null {
  const tab = window.open("", "_blank");
  if (tab) tab.opener = null;
  return tab;
}

function forwarded(url: URL, { localPort }: Forward): string {
  const local = new URL(url);
  if (!KEPT_HOST.test(url.hostname)) local.hostname = "localhost";
  local.port = String(localPort);
  return local.href;
}

/** Forwards a port of another machine, and opens the address there. */
export async function openRemotePort(scope: Scope, { machine, url, session }: PortAddress): Promise<void> {
  const { supervisor, toasts } = scope;
  const port = portOf(url);
  // To a browser that came by another name, localhost is another computer.
  const opensTab = !inDesktopShell && isOwnHost(location.hostname);
  const isUp = supervisor.machines.getState().some((each) => each.id === machine && !isDown(each));
  const isForwarded = supervisor.forwards.getState().some((each) => each.machine === machine);
  // A browser allows a tab only during the click. But it would hide the questions of a login.
  const early = opensTab && isUp && (!supervisor.relay || isForwarded) ? blankTab() : null;
  // Home does not know a relay's sessions.
  const input = { machine, port, ...(session && !supervisor.relay && { session }) };
  const reply = await callHomeOrReport(scope, `Could not forward port ${port}`, "port.forward", input);
  if (!reply.ok) return early?.close();

  const address = forwarded(url, reply);
  const title = `Port ${port} of ${supervisor.nameOfMachine(machine)} is at localhost:${reply.localPort}${onSupervisor(scope)}`;
  if (inDesktopShell) {
    window.open(address, "_blank", "noopener,noreferrer");
    if (reply.localPort !== port)
      toasts.show({ tone: "success", title, details: [`${port} is not free here.`] });
    return;
  }
  const tab = opensTab ? (early ?? blankTab()) : null;
  if (tab && !tab.closed) tab.location.replace(address);
  const blocked = `The browser allowed no new tab. Open ${address} yourself.`;
  const elsewhere = "Only a browser on that machine can open it.";
  toasts.show(
    tab ? { tone: "success", title } : { tone: "quiet", title, details: [opensTab ? blocked : elsewhere] },
  );
}

export const stopForward = (scope: Scope, { machine, port }: Forward) =>
  callHomeOrReport(scope, `Could not stop forwarding port ${port}`, "port.stop", { machine, port });
