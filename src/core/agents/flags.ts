import { splitWords } from "../support/programs.ts";

type Arity = "nothing" | "oneValue" | "maybeAValue" | "manyValues";

/** How an agent reads its arguments. Each is a list of flags, with spaces between them. */
export type Grammar = Partial<Record<Arity, string>> & {
  /** Those that give a prompt or choose a conversation, and so are never repeated. */
  once: string;
  /** With one of these it shows no screen. */
  headless?: string;
  /** With one of these it cannot be brought back as it is. */
  unresumable?: string;
  /** With one of these it moves to a folder of its own. */
  moving?: string;
  /** A word that belongs to no flag is no prompt, and is repeated. */
  keepsWords?: boolean;
  /** `true` or `false` after a switch is its value. */
  hasBooleanWords?: boolean;
};

/** A flag with its values, or a word that belongs to none. `isDoubtful`: an unknown flag, before a word that may be its value or a prompt. */
type Part = { flag: string | null; words: string[]; isDoubtful?: boolean };

const ARITIES: Arity[] = ["nothing", "oneValue", "maybeAValue", "manyValues"];

const isAmong = (flag: string | null, list = "") => flag !== null && splitWords(list).includes(flag);
const arityOf = (flag: string, grammar: Grammar) => ARITIES.find((arity) => isAmong(flag, grammar[arity]));

/** `-ym fast` is `-y -m fast`, and `-mfast` is `-m fast`. */
function unbundle(word: string, grammar: Grammar): string[] {
  const [first, rest] = [word.slice(0, 2), word.slice(2)];
  const arity = /^-\w[^=]/.test(word) && !arityOf(word, grammar) && arityOf(first, grammar);
  if (!arity) return [word];
  return arity === "nothing" ? [first, ...unbundle(`-${rest}`, grammar)] : [word];
}

function parse(args: string[], grammar: Grammar): Part[] {
  const parts: Part[] = [];
  const rest = [...args];
  for (let given = rest.shift(); given !== undefined; given = rest.shift()) {
    if (given === "--") return [...parts, { flag: null, words: [given, ...rest] }];
    if (!/^-./.test(given)) {
      parts.push({ flag: null, words: [given] });
      continue;
    }
    const [word = given, ...bundled] = unbundle(given, grammar);
    rest.unshift(...bundled);
    const name = word.replace(/=.*/s, "");
    const flag = !arityOf(name, grammar) && arityOf(word.slice(0, 2), grammar) ? word.slice(0, 2) : name;
    const arity = arityOf(flag, grammar);
    const isValueNext = () => rest[0] !== undefined && !/^-./.test(rest[0]);
    const words = [word];
    const take = () => words.push(...rest.splice(0, 1));
    if (flag === word) {
      const isBoolean = grammar.hasBooleanWords && /^(true|false)$/.test(rest[0] ?? "");
      if (arity === "oneValue" || (arity === "nothing" ? isBoolean : isValueNext())) take();
      while (arity === "manyValues" && isValueNext()) take();
    }
    parts.push({ flag, words, isDoubtful: !arity && /\D/.test(words[1] ?? "") });
  }
  return parts;
}

/** Every argument but the prompt and the choice of conversation. What may be either is left out too. */
export const repeatable = (args: string[], grammar: Grammar): string[] =>
  parse(args, grammar).flatMap(({ flag, words, isDoubtful }) => {
    const isKept =
      flag === null ? grammar.keepsWords : !isAmong(flag, `${grammar.once} ${grammar.moving ?? ""}`);
    return isKept && (!isDoubtful || grammar.keepsWords) ? words : [];
  });

export const withoutFlags = (args: string[], grammar: Grammar, flags: string): string[] =>
  parse(args, grammar).flatMap(({ flag, words }) => (isAmong(flag, flags) ? [] : words));

export const hasFlag = (args: string[], grammar: Grammar, flags: string | undefined): boolean =>
  parse(args, grammar).some(({ flag }) => isAmong(flag, flags));

/** That of the last of these flags. */
export function flagValue(args: string[], grammar: Grammar, flags: string): string | null {
  const { flag, words: [word = "", value] = [] } =
    parse(args, grammar).findLast(({ flag }) => isAmong(flag, flags)) ?? {};
  return value ?? (word.slice(flag?.length).replace(/^=/, "") || null);
}

const DESCRIPTOR = /^\/(dev|proc\/\w+)\/fd\/\d+$/;
const RELATIVE_PATH = /^(\.\.?$|[\w.-]+\/|[\w.-]+\.[a-z]+$)/;

/** Why these arguments cannot all be given again, as a sentence. It names flags, and never their values. */
export function whyNotRepeatable(args: string[], grammar: Grammar, label: string): string | null {
  if (args.some((word) => word.includes("\uFFFD"))) return `An argument of ${label} is not valid text.`;
  const hasMoved = hasFlag(args, grammar, grammar.moving);
  for (const { flag, words } of parse(repeatable(args, grammar), grammar)) {
    const values = words.map((word) => word.replace(/^-[^=]*=?/, ""));
    if (values.some((value) => DESCRIPTOR.test(value)))
      return `${label} was given a pipe after ${flag}, which a wake cannot give again.`;
    if (hasMoved && values.some((value) => RELATIVE_PATH.test(value)))
      return `${label} has moved to a worktree, where a wake would take the relative path after ${flag} for another file.`;
  }
  for (const { flag, isDoubtful } of parse(args, grammar)) {
    if (isAmong(flag, grammar.unresumable))
      return `${label} was started with ${flag}, which a wake cannot repeat.`;
    if (isDoubtful && !grammar.keepsWords)
      return `${label} was started with ${flag}, and the word after that may be its value or a prompt. A wake would leave both out, unless they are written as ${flag}=VALUE.`;
  }
  return null;
}
