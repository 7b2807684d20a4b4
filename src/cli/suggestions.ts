import type { Command } from "commander";
import { LOCAL } from "../protocol/places.ts";
import { withSupervisor } from "./supervisor.ts";

type Suggestion = { word: string; hint: string };

const plain = (words: readonly string[] = []): Suggestion[] => words.map((word) => ({ word, hint: "" }));

/** By their titles where those will do. A tab must log in nowhere, so only this machine's are offered. */
async function sessionsFor(typed: string[], begun: string): Promise<Suggestion[]> {
  if (typed.some((word) => /^--(host|relay)\b/.test(word))) return [];
  const { sessions } = await withSupervisor("read", (call) => call("machine.status", { machine: LOCAL }));
  const needsNames = begun.startsWith("nt-") || typed.some((word) => word === "--yes" || word === "-y");
  const isOwn = (title: string) =>
    sessions.filter((each) => each.title === title || each.name === title).length === 1;
  return sessions.map(({ name, title }) =>
    title && !needsNames && isOwn(title) && !title.startsWith("-")
      ? { word: title, hint: name }
      : { word: name, hint: title ?? "" },
  );
}

/** What may follow the words that were `typed` after `moorage`. None leaves it to the shell, which offers files. */
export async function suggest(program: Command, typed: string[], begun: string): Promise<Suggestion[]> {
  if (typed.includes("--")) return [];
  let [command, position] = [program, 0];
  const options = () => [
    ...command.createHelp().visibleOptions(command),
    ...(command === program ? [] : program.options),
  ];
  for (let index = 0; index < typed.length; index++) {
    const word = typed[index] ?? "";
    const option = options().find(({ long, short }) => word === long || word === short);
    const below = position === 0 && command.commands.find((each) => each.name() === word);
    if (option?.required && ++index === typed.length) return plain(option.argChoices);
    if (below) command = below;
    else if (!word.startsWith("-")) position++;
  }
  if (begun.startsWith("-"))
    return options().map(({ long = "", description }) => ({ word: long, hint: description }));

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  if (argument?.name() === "name") return sessionsFor(typed, begun);
  if (argument?.name() === "answer") return plain(["allow", "deny"]);
  const below = position === 0 ? command.createHelp().visibleCommands(command) : [];
  return [
    ...below.map((each) => ({ word: each.name(), hint: each.description() })),
    ...plain(argument?.argChoices),
  ];
}
