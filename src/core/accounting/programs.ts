import { basename } from "node:path";
import type { ProcessRow } from "../machine/snapshot.ts";
import { memoize } from "../support/caches.ts";

type Named = Pick<ProcessRow, "name" | "argv">;

export const commandKey = ({ name, argv }: Named): string => `${name}\0${argv.join("\0").slice(0, 2000)}`;

const INTERPRETER = /^(node(js)?|bun|deno|tsx|python[\d.]*|ruby|perl|php|(ba|da|z)?sh)$/i;
const SHELL = /^(sh|ash|bash|dash|zsh|fish|ksh|mksh|csh|tcsh|nu|elvish|xonsh|pwsh)$/;
const TAKES_A_VALUE = /^(-r|--require|--import|--loader|-W|-X)$/;
const INLINE_CODE = /^(-[a-z]*c|-e|-pe?|--eval)$/;
/** A shell takes the same letters for options, before a script. */
const ONE_LINER = /^(perl|ruby) -[0a-z]*e$/i;
const SAYS_NOTHING = /^(index|main|cli|server|app|run|__main__|dist|build|lib|src|bin|out|\.)$/;

/** A program that rewrites its title leaves it all in the first argument. */
export const wordsOf = ({ name, argv }: Named): string[] => {
  const [first = name, ...rest] = argv;
  const isPathWithSpaces = first.startsWith("/") && basename(first).startsWith(name);
  return rest.length === 0 && !isPathWithSpaces ? first.split(" ") : [first, ...rest];
};

export const executableOf = (process: Named): string =>
  basename(wordsOf(process)[0] ?? "")
    .replace(/^-/, "")
    .replace(/:?( .*)?$/s, "");

/** The script or module that an interpreter runs, and the arguments after it. */
export function scriptOf(process: Named): { path: string; args: string[] } | null {
  if (!INTERPRETER.test(executableOf(process))) return null;
  const words = wordsOf(process);
  for (let index = 1; index < words.length; index++) {
    const word = words[index] ?? "";
    if (INLINE_CODE.test(word) || ONE_LINER.test(`${executableOf(process)} ${word}`)) return null;
    if (TAKES_A_VALUE.test(word)) index++;
    else if (!word.startsWith("-") && word !== "run") return { path: word, args: words.slice(index + 1) };
  }
  return null;
}

/** The name that copies of one program share, looking through the interpreter that runs it. */
export const programOf = memoize(commandKey, (process: Named): string => {
  const script = scriptOf(process)?.path;
  if (!script) return executableOf(process) || process.name;
  const installed = /.*\/node_modules\/((?:@[^/]+\/)?[^/.][^/]*)/.exec(script)?.[1];
  const parts = script.replace(/\.([cm]?[jt]s|py|rb|sh)$/, "").split("/");
  return installed ?? parts.findLast((part) => part && !SAYS_NOTHING.test(part)) ?? basename(script);
});

export const isShell = (process: Named): boolean => SHELL.test(executableOf(process));

/** One that reads commands from a person ignores SIGTERM, and lets them control its jobs. */
export const isInteractiveShell = (process: Named): boolean =>
  isShell(process) &&
  process.argv
    .slice(1)
    .every(
      (word, index) =>
        /^--(rcfile|init-file)$/.test(process.argv[index] ?? "") ||
        (word.startsWith("-") && !INLINE_CODE.test(word)),
    );

/** A shell at its prompt or running a script of its own are told apart by their arguments. */
export const isPlainShell = (process: Named): boolean =>
  isShell(process) && process.argv.slice(1).every((word) => /^(-[li]+|--login|--no\w+)$/.test(word));
