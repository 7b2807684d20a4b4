import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { Client } from "../protocol/client.ts";
import type { Question } from "../protocol/machines.ts";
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

/** Asks one of ssh's questions on this terminal. Null if the user refuses, or ssh has stopped waiting. */
export async function askOnTerminal(
  { kind, prompt }: Pick<Question, "kind" | "prompt">,
  signal: AbortSignal,
): Promise<string | null> {
  if (kind === "notice") {
    printLines(prompt.split("\n"), process.stderr);
    return once(signal, "abort").then(() => null);
  }
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({
    input: process.stdin,
    output: kind === "confirm" ? process.stderr : unseen,
    terminal: true,
  });
  // Only now, when the terminal has stopped echoing.
  printLines(prompt.split("\n"), process.stderr);
  reader.on("SIGINT", () => reader.close());
  const answer = await Promise.race([
    reader.question("", { signal }),
    once(reader, "close").then(() => null),
  ]).catch(() => null);
  reader.close();
  return answer;
}

/** Offers to answer ssh, if there is a terminal to ask on. */
export function answerQuestions(client: Client): void {
  if (!process.stdin.isTTY) return;
  let asking: { id: string; stop: AbortController } | null = null;
  void client.closed.then(() => asking?.stop.abort());
  client.subscribe("questions", async ([question]) => {
    if (question?.id === asking?.id) return;
    asking?.stop.abort();
    const stop = new AbortController();
    asking = question ? { id: question.id, stop } : null;
    if (!question) return;
    const answer = await askOnTerminal(question, stop.signal);
    if (!stop.signal.aborted) await client.call("machine.answerSsh", { questionId: question.id, answer });
  });
}
