export type RunOptions = { timeoutMs: number; input?: string };

export type RunResult = { status: number; stdout: string; stderr: string };

export interface Runner {
  /** Throws if the program could not be run or took too long. Its own failure is in `status`. */
  run(argv: string[], options: RunOptions): Promise<RunResult>;
}

/** Quotes words for a POSIX shell. tmux's command parser reads the same form. */
export const quote = (...words: string[]): string =>
  words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

/** The output of a program that had to succeed. */
export function outputOf(program: string, { status, stdout, stderr }: RunResult): string {
  if (status !== 0)
    throw new Error(`${program} failed: ${stderr.trim() || `it exited with status ${status}`}`);
  return stdout;
}

/** Runs the script that is its input. */
export const SCRIPT_SHELL = ["/bin/sh", "-s"];

/** Runs a POSIX script. Its arguments travel with it, so no other process can see them. */
export function tryScript(machine: Runner, script: string, args: string[], timeoutMs: number) {
  // In braces, the shell reads all of it before anything in it can read standard input.
  const input = `set -- ${quote(...args)}\n{\n${script}\n} </dev/null\n`;
  return machine.run(SCRIPT_SHELL, { timeoutMs, input });
}

/** The output of one that has to succeed. */
export async function runScript(
  machine: Runner,
  script: string,
  args: string[] = [],
  timeoutMs = 15_000,
): Promise<string> {
  return outputOf("A script", await tryScript(machine, script, args, timeoutMs));
}

/** A list of names, as a shell would split it. */
export const splitWords = (list: string): string[] => list.match(/\S+/g) ?? [];
