import { quote } from "../support/quote.ts";
import type { Machine } from "./machine.ts";
import { outputOf } from "./run-program.ts";

/** Runs a POSIX script that has to succeed. Its arguments travel with it, so no other process can see them. */
export async function runScript(
  machine: Pick<Machine, "run">,
  script: string,
  args: string[] = [],
  timeoutMs = 15_000,
): Promise<string> {
  // In braces, the shell reads all of it before anything in it can read standard input.
  const input = `set -- ${quote(...args)}\n{\n${script}\n} </dev/null\n`;
  return outputOf("A script", await machine.run(["/bin/sh", "-s"], { timeoutMs, input }));
}
