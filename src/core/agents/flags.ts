import { displayCommand } from "../accounting/mask.ts";
import { splitWords } from "../support/programs.ts";
import type { Flags } from "./agent.ts";

/** Each is a list of flags, with spaces between them. */
export function flagsTaking({ nothing = "", oneValue = "", manyValues = "" }): Flags {
  const each = (list: string, values: Flags[string]) => splitWords(list).map((flag) => [flag, values]);
  return Object.fromEntries([...each(nothing, 0), ...each(oneValue, 1), ...each(manyValues, "many")]);
}

export const holdsSecret = (words: string[]): boolean =>
  displayCommand({ name: "", argv: words }).includes("•••");

/** The flags that may be repeated on resuming. Everything else, a prompt above all, is dropped. */
export function keepFlags(args: string[], flags: Flags): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length && args[index] !== "--"; index++) {
    const word = args[index] ?? "";
    const name = word.replace(/=.*/s, "");
    if (!Object.hasOwn(flags, name)) continue;
    const words = [word];
    const isValue = () => index + 1 < args.length && !args[index + 1]?.startsWith("-");
    const most = name !== word ? 0 : flags[name] === "many" ? args.length : Number(flags[name]);
    while (words.length <= most && isValue()) words.push(args[++index] ?? "");
    if (!holdsSecret(words)) kept.push(...words);
  }
  return kept;
}

/**
 * Whether a resume would be the same however these words were first grouped into arguments. Past a single
 * word, a flag may be part of a prompt, and its value may have been cut at a space.
 */
export const needsNoGrouping = (args: string[], flags: Flags): boolean =>
  args.length <= 1 || !args.some((word) => Object.hasOwn(flags, word.replace(/=.*/s, "")));

export function flagValue(args: string[], ...names: string[]): string | null {
  const words = args.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/s, 2) : word));
  const at = words.findIndex((word) => names.includes(word));
  return at < 0 ? null : (words[at + 1] ?? null);
}
