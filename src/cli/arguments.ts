import { resolve } from "node:path";
import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import type { Socket } from "../protocol/names.ts";
import { LOCAL, SOCKETS } from "../protocol/places.ts";
import { earlyLogin, logInEarly } from "./early-login.ts";
import { chooseRelay } from "./relay-choice.ts";
import type { Call } from "./supervisor.ts";

export type Target = {
  host?: string | undefined;
  relay?: string | undefined;
  socket?: Socket;
  yes?: boolean;
};

export const withRelay = (command: Command): Command =>
  command
    .addOption(new Option("--relay <dest>", "ask the Moorage that runs on an SSH machine").conflicts("host"))
    .hook("preAction", () => chooseRelay(command.opts().relay));

export const withHost = (command: Command): Command =>
  withRelay(command.option("--host <dest>", "an SSH machine: an alias, user@host or ssh://user@host:port"));

/** This computer's folders and variables mean nothing there. */
export const isElsewhere = ({ host, relay }: Target): boolean => host !== undefined || relay !== undefined;

export const onMachine = (command: Command): Command =>
  withHost(command).hook("preAction", () => logInEarly(command.opts().host));

export const onOneSession = (command: Command, argument = "<name>"): Command =>
  onMachine(command)
    .argument(argument, "the session's exact name, or its title")
    .addOption(new Option("--socket <socket>", "which socket, if the name is on both").choices(SOCKETS));

/** The machine's id, once it is connected. An empty `--host` is refused, and never taken for this machine. */
export async function findMachine(call: Call, { host }: Target): Promise<string> {
  if (host === undefined) return LOCAL;
  const early = earlyLogin();
  if (early && !early.ok) throw new Error(early.reason);
  return (await call("machine.find", { destination: host })).machine;
}

const findOn = (call: Call, machine: string, name: string, { socket, yes }: Target) =>
  call("session.find", { machine, name, socket, orTitle: !yes });

export const findSession = async (call: Call, name: string, target: Target) =>
  findOn(call, await findMachine(call, target), name, target);

export async function findSessions(call: Call, names: string[], target: Target) {
  const machine = await findMachine(call, target);
  return Promise.all([...new Set(names)].map((name) => findOn(call, machine, name, target)));
}

/** Up to where a timer still counts right. */
const LONGEST_WAIT_SECONDS = 2_000_000;

export function seconds(text: string): number {
  const value = /^\d*\.?\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (!(value > 0 && value <= LONGEST_WAIT_SECONDS))
    throw new InvalidArgumentError(
      `It must be a number of seconds above 0, and at most ${LONGEST_WAIT_SECONDS}.`,
    );
  return value;
}

export const wholeNumber = (least: number, most: number) => (text: string) => {
  const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (!(value >= least && value <= most))
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  return value;
};

export const processId = wholeNumber(1, 2 ** 31);

/** On another machine, a relative path starts at the home folder, as it does for scp. */
export function folderOn(target: Target, path: string): string {
  if (/^(~$|~?\/)/.test(path)) return path;
  return isElsewhere(target) ? `~/${path}` : resolve(path);
}
