import { basename } from "node:path";
import { executableOf, programOf, scriptOf, wordsOf } from "../accounting/programs.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Agent } from "./agent.ts";

type Named = Pick<ProcessRow, "name" | "argv" | "argvDoubt">;

/** After these, an agent's name is a task or a line of shell code, and further words do not reach it. */
const TASK_RUNNER = /^(g?make|just|task|rake|mise|npm)$/;
const TAKES_CODE = /^(-[a-z]*c|--command|--run)$/;

const isPackageOf = ({ paths }: Agent, word: string): boolean =>
  paths?.test(`/${word.replace(/(?<=.)@[^/]*$/, "")}/bin/`) ?? false;

const isShellCode = (process: Named): boolean => /sh$/.test(wordsOf(process)[0] ?? "") && !scriptOf(process);

/** Its words up to the agent's arguments, if they are certain, and more arguments would reach the agent too. */
function wordsThatPassOn(process: Named, agent: Agent, args: string[]): string[] | null {
  const words = wordsOf(process);
  const [first, second, third = ""] = words;
  if (first === "npm" && second === "exec") return isPackageOf(agent, third) ? ["npx", third] : null;
  if (process.argvDoubt || isShellCode(process) || TASK_RUNNER.test(executableOf(process))) return null;

  const prefix = words.slice(0, Math.max(0, words.length - args.length));
  const last = prefix.at(-1);
  if (!last || args.some((word, index) => words[prefix.length + index] !== word)) return null;
  const namesAgent = agent.commands.includes(basename(last)) || isPackageOf(agent, last);
  if (namesAgent) return TAKES_CODE.test(prefix.at(-2) ?? "") ? null : prefix;
  // A prompt that it shares with the agent proves nothing: a script may pass on only that one word.
  return args.some((word) => word.startsWith("-")) ? prefix : null;
}

/**
 * What stands in front of an agent, as `npx` or a sandbox, given its ancestors from the outermost in.
 * `wrapper` is the outermost that can be run again with a conversation's id. `startedBy` names a program
 * outside of that, which would start a fresh chat if it were run again, and has more to do if it is not.
 */
export function judgeWrappers<Process extends Named>(
  ancestors: Process[],
  agent: Agent,
  args: string[],
): { wrapper: { words: string[]; process: Process } | null; startedBy: string | null } {
  let startedBy: string | null = null;
  for (const process of ancestors) {
    const words = wordsThatPassOn(process, agent, args);
    if (words) return { wrapper: { words, process }, startedBy };
    const [first, second, third = ""] = wordsOf(process);
    // npx only put the agent on the PATH, which a resume sets again.
    const isNpx = first === "npm" && second === "exec" && agent.commands.includes(third);
    if (!isNpx && !isShellCode(process)) startedBy ??= programOf(process);
  }
  return { wrapper: null, startedBy };
}
