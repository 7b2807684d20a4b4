import { type LinkOptions, SshLink } from "../core/machine/ssh/link.ts";
import { nobodyToAsk } from "../core/machine/ssh/questions.ts";
import { findRoute } from "../core/machine/ssh/route.ts";
import { SshMachine } from "../core/machine/ssh/ssh-machine.ts";
import { openProfile } from "../core/store/profile.ts";
import { workFolder } from "../core/store/profile-files.ts";
import { systemClock } from "../core/support/clock.ts";
import { Destination } from "../protocol/machines.ts";
import { askOnTerminal } from "./ask.ts";

/** For a link of this command's own, whose questions are asked on its terminal. */
async function linkOptions(
  host: string,
  folder = workFolder(openProfile(process.env)),
): Promise<LinkOptions> {
  const environment = process.env;
  const destination = Destination.safeParse(host);
  if (!destination.success) throw new Error(`The destination ${destination.error.issues[0]?.message}.`);
  const route = await findRoute(destination.data, environment);
  return {
    route,
    environment,
    folder,
    clock: systemClock,
    spawned: () => {},
    // A notice is printed even where there is no terminal to ask on.
    isAttended: () => true,
    async ask(question, signal) {
      if (question.kind !== "notice" && !process.stdin.isTTY) throw nobodyToAsk(route.label, question.prompt);
      const answer = await askOnTerminal(question, signal);
      if (answer === null) throw new Error(`Logging in to ${route.label} was cancelled.`);
      return answer;
    },
  };
}

export async function logIn(host: string, folder?: string): Promise<SshMachine> {
  const machine = new SshMachine(await linkOptions(host, folder));
  await machine.link.connect();
  return machine;
}

export const linkForRelay = async (destination: string): Promise<SshLink> =>
  new SshLink({ ...(await linkOptions(destination)), isForRelay: true });
