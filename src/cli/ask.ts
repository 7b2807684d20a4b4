import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { printLines } from "./output.ts";

/** Null if the input ended with no answer. No lock may be held meanwhile. */
export async function ask(facts: string[], question: string): Promise<boolean | null> {
  printLines(facts, process.stderr);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await Promise.race([
    prompt.question(`${question} [y/N] `),
    once(prompt, "close").then(() => null),
  ]).catch(() => null);
  prompt.close();
  return answer === null ? null : /^y(es)?$/i.test(answer.trim());
}

/** Returns if the user agrees, and throws otherwise. */
export async function confirm(facts: string[], question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new Error("Nothing was ended: there is no terminal to ask on. Pass --yes to go ahead.");
  if (!(await ask(facts, question))) throw new Error("Nothing was ended.");
}
