/** For commands that run until they are signalled. Stopping only detaches. */
export function stopOnSignal(stop: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      stop();
      process.exit(0);
    });
  }
}
