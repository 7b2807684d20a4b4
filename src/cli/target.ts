import { type Command, Option } from "commander";
import type { Socket } from "../protocol/names.ts";
import { LOCAL, SOCKETS } from "../protocol/places.ts";
import type { Call } from "./supervisor.ts";

export type Target = { host?: string; socket?: Socket; yes?: boolean };

export const onMachine = (command: Command): Command => command;

export const onOneSession = (command: Command, argument = "<name>"): Command =>
  onMachine(command)
    .argument(argument, "the session's exact name")
    .addOption(new Option("--socket <socket>", "which socket, if the name is on both").choices(SOCKETS));

export const findMachine = async (_call: Call, _target: Target): Promise<string> => LOCAL;

export const findSession = async (call: Call, name: string, target: Target) =>
  call("session.find", { machine: await findMachine(call, target), name, socket: target.socket });
