import { LocalMachine } from "../core/machine/local.ts";
import type { Machine } from "../core/machine/machine.ts";
import { startSupervisor } from "../core/supervisor/reach.ts";
import { selfTest as runSelfTest } from "../core/supervisor/self-test.ts";
import type { Check } from "../protocol/operations/machines.ts";
import { printLines } from "./output.ts";
import { logIn } from "./own-machine.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** It opens neither the user's profile nor its supervisor, so it also works where those are broken. */
export async function selfTest({ host, timeout }: { host?: string; timeout?: number }): Promise<Check[]> {
  const interrupted = new AbortController();
  const tell = (line: string) => process.stderr.isTTY && printLines([line], process.stderr);
  const interrupt = () => {
    tell("Clearing up…");
    interrupted.abort();
  };
  const local = new LocalMachine(process.env);
  const machines: Machine[] = [local];
  const reach = async (destination: string, folder: string) => {
    const machine = await logIn(destination, folder);
    machines.push(machine);
    return machine;
  };
  tell("Testing…");
  // A second signal ends this process, and the test's keeper then clears up.
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await runSelfTest(startSupervisor, {
      local,
      reach: host === undefined ? undefined : (folder) => reach(host, folder),
      signal: interrupted.signal,
      limitMs: timeout && timeout * 1000,
    });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    for (const machine of machines) machine.dispose();
  }
}
