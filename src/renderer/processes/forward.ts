import { isRemote, nameOfMachine, useMachines } from "../machines/machines.ts";
import { quotePath } from "../terminal/quote-path.ts";
import { showToast } from "../ui/toasts.ts";

/** Only root may listen on a port below this. */
const FIRST_FREE_PORT = 1024;
const SHIFT = 8000;
const OWN_HOST = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** How to reach a port of an SSH machine from here. */
export function forwardOf(machine: string, port: number): { command: string; localPort: number } {
  const destination = useMachines.getState().all.find(({ id }) => id === machine)?.destination ?? machine;
  const localPort = port < FIRST_FREE_PORT ? port + SHIFT : port;
  return { command: `ssh -N -L ${localPort}:localhost:${port} ${quotePath(destination)}`, localPort };
}

/** An address such as localhost:3000, printed on an SSH machine, would open something else here. */
export function explainIfRemotePort(machine: string, address: string): boolean {
  const url = URL.canParse(address) && new URL(address);
  if (!url || !isRemote(machine) || !OWN_HOST.test(url.hostname)) return false;
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  const { command, localPort } = forwardOf(machine, port);
  showToast({
    tone: "quiet",
    title: `Port ${port} is on ${nameOfMachine(machine)}`,
    details: [`Run this here, and then open localhost:${localPort}.`, command],
  });
  return true;
}
