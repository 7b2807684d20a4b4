import type { Gateway } from "../core/supervisor/gateway.ts";
import { reasonOf } from "../protocol/reply.ts";
import { withRestartHint } from "./restart.ts";

/** Starts as a daemon, and goes on until it is signalled. Stopping only detaches. */
export async function runUntilSignalled(gateway: Gateway, alsoStop = () => {}): Promise<void> {
  const stop = () => {
    alsoStop();
    gateway.stop();
  };
  // Node undoes nohup's ignoring of hangups, so only the redirected output shows that it was used.
  const isOnTerminal = process.stdout.isTTY || process.stderr.isTTY;
  if (!isOnTerminal) outliveTerminal();
  // Unlike a command, it has work left when the reader of its output has gone.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners("error").on("error", () => {});
  for (const signal of ["SIGINT", "SIGTERM", ...(isOnTerminal ? ["SIGHUP"] : [])]) {
    process.once(signal, async () => {
      await gateway.finish();
      alsoStop();
      process.exit(0);
    });
  }
  await gateway.standBy("daemon").catch((error) => {
    stop();
    throw new Error(withRestartHint(reasonOf(error)));
  });
}

/** The terminal that a command runs in may be the one that it ends. */
export const outliveTerminal = (): void => void process.on("SIGHUP", () => {});
