import type { RunResult } from "../support/programs.ts";

/** Shell scripts by name. Each runs in a subshell of its own, in order. */
export type Sections<Name extends string = string> = Record<Name, string>;
export type Answers<Name extends string = string> = Record<Name, RunResult>;

const fence = (nonce: string, word: string) => `\n#${nonce} ${word}\n`;

/** The last thing on both streams. */
export const endFence = (nonce: string): string => fence(nonce, "end");

/** Fences each section on both streams, with its exit status. */
export function fencedScript(nonce: string, sections: Sections): string {
  const body = Object.entries(sections).map(
    ([name, script]) => `fence 'begin ${name}'\n(\n${script}\n)\nfence "status $?"`,
  );
  const print = `printf '\\n#${nonce} %s\\n' "$1"`;
  // In braces, so that nothing runs unless all of it has arrived.
  return `{\nfence() { ${print}; ${print} >&2; }\n${body.join("\n")}\nfence end\n} </dev/null\n`;
}

function split(nonce: string, names: string[], stream: string): { text: string; status: number }[] {
  // Before the first fence stands whatever the login printed.
  const [, ...parts] = stream.split(new RegExp(`\\n#${nonce} (.*)\\n`));
  const sections = names.map((name, index) => {
    const [begin, text = "", end = ""] = parts.slice(4 * index);
    const status = /^status (\d+)$/.exec(end)?.[1];
    return begin === `begin ${name}` && status ? { text, status: Number(status) } : null;
  });
  if (
    parts.length !== 4 * names.length + 2 ||
    parts.at(-2) !== "end" ||
    !sections.every((each) => each !== null)
  )
    throw new Error("The machine's answer was cut short or out of order.");
  return sections;
}

/** Throws unless every fence is in its place. */
export function parseFenced<Name extends string>(
  nonce: string,
  names: Name[],
  stdout: string,
  stderr: string,
): Answers<Name> {
  const errors = split(nonce, names, stderr);
  const answers = split(nonce, names, stdout).map(({ text, status }, index) => [
    names[index],
    { status, stdout: text, stderr: errors[index]?.text ?? "" },
  ]);
  return Object.fromEntries(answers);
}
