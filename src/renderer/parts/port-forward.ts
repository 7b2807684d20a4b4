import { isRemote } from "../supervisor/machines.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import type { Scope } from "../window/scope.ts";
import { quotePath } from "./terminal/quote-path.ts";

/** Only root may listen on a port below this. */
const FIRST_FREE_PORT = 1024;
const SHIFT = 8000;
const OWN_HOST = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** How to reach a port of an SSH machine from here. */
export function forwardOf(supervisor: Supervisor, machine: string, port: number) {
  const destination = supervisor.machines.getState().find(({ id }) => id === machine)?.destination ?? machine;
  const localPort = port < FIRST_FREE_PORT ? port + SHIFT : port;
  return { command: `ssh -N -L ${localPort}:localhost:${port} ${quotePath(destination)}`, localPort };
}

/** An address such as localhost:3000, printed on an SSH machine, would open something else here. */
export function explainIfRemotePort(scope: Scope, machine: string, address: string): boolean {
  const url = URL.canParse(address) && new URL(address);
  if (!url || !isRemote(machine) || !OWN_HOST.test(url.hostname)) return false;
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  const { command, localPort } = forwardOf(scope.supervisor, machine, port);
  scope.toasts.show({
    tone: "quiet",
    title: `Port ${port} is on ${scope.supervisor.nameOfMachine(machine)}`,
    details: [`Run this here, and then open localhost:${localPort}.`, command],
  });
  return true;
}
