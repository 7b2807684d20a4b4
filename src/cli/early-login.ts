import type { SshMachine } from "../core/machine/ssh/ssh-machine.ts";
import { loadProfile } from "../core/supervisor/reach.ts";
import { connectToSocket } from "../core/supervisor/transports/unix-socket.ts";
import { attempt, type Reply } from "../protocol/reply.ts";

let login: Reply<{ machine: SshMachine }> | null = null;

/**
 * With no supervisor, a command logs in before it takes the lock, since ssh may ask the user something. That
 * one login then serves all of the command's steps.
 */
export async function logInEarly(host: string | undefined): Promise<void> {
  if (host === undefined) return;
  login = null;
  const supervisor = await attempt(async () => ({
    channel: await connectToSocket((await loadProfile(process.env)).socket),
  }));
  if (supervisor.ok && supervisor.channel) return supervisor.channel.close();
  login = await attempt(async () => ({ machine: await (await import("./own-machine.ts")).logIn(host) }));
}

/** Null if there was none. */
export const earlyLogin = (): typeof login => login;

const logOuts: (() => void)[] = [];

/** For any other login of this command's own. */
export const onLogOut = (logOut: () => void): void => void logOuts.push(logOut);

export function logOut(): void {
  for (const each of logOuts) each();
  if (login?.ok) login.machine.dispose();
}
