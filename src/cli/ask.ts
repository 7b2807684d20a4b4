import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { printLines } from "./output.ts";

/** Returns if the user agrees, and throws otherwise. No lock may be held meanwhile. */
export async function confirm(facts: string[], question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new Error("Nothing was ended: there is no terminal to ask on. Pass --yes to go ahead.");

  printLines(facts, process.stderr);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await Promise.race([
    prompt.question(`${question} [y/N] `),
    once(prompt, "close").then(() => ""),
  ]).catch(() => "");
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error("Nothing was ended.");
}
