/** For commands that run until they are signalled. Stopping only detaches. */
export function stopOnSignal(stop: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      stop();
      process.exit(0);
    });
  }
}

/** The terminal that a command runs in may be the one that it ends. */
export const outliveTerminal = (): void => void process.on("SIGHUP", () => {});
