import { parse } from "shell-quote";
import { z } from "zod";
import { hiddenArgumentBytes } from "../machine/hidden-arguments.ts";
import type { Machine } from "../machine/machine.ts";
import type { Found } from "./recognise.ts";
import { ARGUMENTS_VARIABLE } from "./variables.ts";

/** The words after the command's name in a line with a prompt before it. Null if the shell may have changed any. */
function typedAfter(name: string, line: string): string[] | null {
  const at = line.search(new RegExp(`(?<=^|\\s)${name}(\\s|$)`));
  const words = at < 0 || /[$`~!{]/.test(line.slice(at).replace(/'[^']*'/g, "")) ? [] : parse(line.slice(at));
  return words.length > 0 && words.every((word) => typeof word === "string") ? words.slice(1) : null;
}

/**
 * The arguments of an agent that has overwritten them. Our launcher tells them. Otherwise only their length is left,
 * and the line that was typed last is believed if it has exactly that length.
 */
export async function recoverArguments(
  machine: Machine,
  { agent, row }: Found,
  variables: Record<string, string>,
  readShellScreen: () => Promise<string>,
): Promise<string[] | null> {
  const told = variables[ARGUMENTS_VARIABLE];
  if (told) return z.array(z.string()).parse(JSON.parse(told));
  const name = agent.commands[0] ?? "";
  const bytes = await hiddenArgumentBytes(machine, row.pid, name, variables.PATH ?? "");
  if (bytes === 0 || (bytes === null && !row.argvDoubt)) return [];

  const line = (await readShellScreen()).trimEnd().split("\n").at(-1) ?? "";
  // zsh and fish may have a second prompt at the right end.
  const readings = [line, line.replace(/ {3,}.*/, "")].flatMap((text) => [typedAfter(name, text) ?? []]);
  return readings.find((args) => Buffer.byteLength(args.join("")) + args.length === bytes) ?? null;
}
