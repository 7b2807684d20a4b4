import type { Gateway } from "../core/supervisor/gateway.ts";

/** Starts as a daemon, and goes on until it is signalled. Stopping only detaches. */
export async function runUntilSignalled(gateway: Gateway, alsoStop = () => {}): Promise<void> {
  const stop = () => {
    alsoStop();
    gateway.stop();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      stop();
      process.exit(0);
    });
  }
  await gateway.standBy("daemon").catch((error) => {
    stop();
    throw error;
  });
}

/** The terminal that a command runs in may be the one that it ends. */
export const outliveTerminal = (): void => void process.on("SIGHUP", () => {});
