import { openingOf, type Sealed } from "../machine/vault.ts";
import type { Invocation, Place } from "../store/resumption.ts";
import { quote } from "../support/programs.ts";
import { exportsOf } from "../tmux/environment.ts";
import { type Command, NOT_RESUMED } from "../tmux/launcher.ts";
import type { Agent, Return } from "./agent.ts";
import { ARGUMENTS_VARIABLE } from "./variables.ts";

const tellArguments = ({ integration }: Agent, args: string[]) =>
  integration?.hidesArguments ? exportsOf({ [ARGUMENTS_VARIABLE]: JSON.stringify(args) }) : "";

/** A command as typing it would start it. An agent may get more arguments, and no file of the user's is changed. */
export function newCommand(
  agent: Agent | undefined,
  words: string[],
  variables: Record<string, string>,
): Command {
  const args = agent?.integration?.launch?.(words.slice(1)) ?? words.slice(1);
  const prepare = agent ? tellArguments(agent, args) : "";
  return { words: [...words.slice(0, 1), ...args], asTyped: true, variables, prepare, resuming: false };
}

/** Shell code that succeeds if the program, and the script that it runs, are where they were. */
export function programIsThere({ launcher, isWrapped }: Invocation): string {
  const scripts = isWrapped ? [] : launcher.slice(1).slice(-1);
  const tests = scripts.flatMap((script) => (script.includes("/") ? ` && [ -e ${quote(script)} ]` : []));
  return `{ command -v ${quote(launcher[0] ?? "")} >/dev/null${tests.join("")}; }`;
}

/**
 * Version 0.1.0 kept a provider's address, but not its key. The login's own key may go with the login's own address,
 * and with no other.
 */
const SAME_PROVIDER = (url: string) =>
  `[ "\${ANTHROPIC_BASE_URL-}" = ${quote(url)} ] || exit ${NOT_RESUMED.otherProvider}\n`;

export type Revival = Return & {
  place: Place;
  /** Null if nothing was kept of how it was started. */
  invocation: Invocation | null;
  environment: Sealed | null;
  keyFile: string;
};

/** Its transcript is below the home that it ran with, which need not be the login shell's. */
function restoreEnvironment(
  { name, integration }: Agent,
  { place, invocation, environment, keyFile }: Revival,
): string {
  if (environment)
    return `${openingOf(environment, keyFile)} || exit ${NOT_RESUMED.sealed}\nmoorage_become "$moorage_text"\n`;
  const url = name === "claude" && invocation?.variables?.ANTHROPIC_BASE_URL;
  const variables = { ...invocation?.variables, ...place.variables, HOME: place.home };
  return `${url ? SAME_PROVIDER(url) : ""}unset moorage_none ${integration?.folders.join(" ")}\n${exportsOf(variables)}`;
}

/** What brings an agent back. Its stored arguments already hold an alias's, so no alias is applied to them again. */
export function returningCommand(agent: Agent, revival: Revival): Command {
  const { invocation, place } = revival;
  const args = agent.integration?.resume(invocation?.args ?? [], revival) ?? [];
  const byName = agent.commands.slice(0, 1);
  // An install that has moved is looked for where the shell would look today.
  const relocate =
    invocation &&
    `${programIsThere(invocation)} || {
  PATH=$moorage_path:$PATH; ${invocation.isWrapped ? "" : `shift ${invocation.launcher.length}; set -- ${quote(...byName)} "$@"`}
}\n`;
  return {
    words: [...(invocation?.launcher ?? byName), ...args],
    asTyped: !invocation,
    variables: invocation ? {} : { ...place.variables, HOME: place.home },
    prepare: `moorage_path=$PATH\n${restoreEnvironment(agent, revival)}${relocate ?? ""}${tellArguments(agent, args)}`,
    resuming: true,
  };
}
