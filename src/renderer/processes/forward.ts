import { useMachines } from "../machines/machines.ts";
import { quotePath } from "../terminal/quote-path.ts";

/** Only root may listen on a port below this. */
const FIRST_FREE_PORT = 1024;
const SHIFT = 8000;

/** How to reach a port of an SSH machine from here. */
export function forwardOf(machine: string, port: number): { command: string; localPort: number } {
  const destination = useMachines.getState().all.find(({ id }) => id === machine)?.destination ?? machine;
  const localPort = port < FIRST_FREE_PORT ? port + SHIFT : port;
  return { command: `ssh -N -L ${localPort}:localhost:${port} ${quotePath(destination)}`, localPort };
}
