import { PLACEHOLDER, programName } from "../../../protocol/editor-command.ts";
import type { FoundPath } from "../../../protocol/operations/editor.ts";
import { quote } from "../../support/programs.ts";

/** Its path is absolute, so no program takes it for a flag. `host` is null for the editor's own machine. */
export type Place = FoundPath & {
  host: string | null;
  line?: number | undefined;
  column?: number | undefined;
};

const inUrl = (path: string) => path.split("/").map(encodeURIComponent).join("/");

/** So that one command serves every machine, what only names another is left out for this one. */
function withoutHost(words: string[]): string[] {
  const namesHost = (word = "") => word.includes("{host}") && word !== "{host}" && !word.includes("{path}");
  const isItsFlag = (word: string, next = "") =>
    word.startsWith("-") && namesHost(next) && !next.startsWith("-");
  return words
    .filter((word, index) => !namesHost(word) && !isItsFlag(word, words[index + 1]))
    .map((word) => word.replace(/^.*\{host\}.*?(?=\{path\})/, ""));
}

/** In one pass, so that a name which holds `{line}` stays as it is. */
export function fillIn(
  { program, words }: { program: string; words: string[] },
  { path, kind, host, ...position }: Place,
): string[] {
  if (host !== null && !words.some((word) => word.includes("{host}")))
    throw new Error(`The setting "editor" has no {host}, so it cannot open what is on ${host}.`);
  const line = kind === "file" ? position.line : undefined;
  const column = line && position.column;
  const kept = host === null ? withoutHost(words) : words;
  return kept.map((word, index) => {
    // ssh joins its words, for a shell there to read.
    const isForShell = [program, ...kept.slice(0, index)].some((each) => programName(each) === "ssh");
    const values: Record<string, string> = {
      path: isForShell ? quote(path) : /:\/\/.*\{path\}/.test(word) ? inUrl(path) : path,
      line: String(line ?? 1),
      column: String(column ?? 1),
      host: host ?? "",
    };
    const known = word.replace(/:\{(line|column)\}/g, (all, name) =>
      (name === "line" ? line : column) ? all : "",
    );
    return known.replace(PLACEHOLDER, (_, name) => values[name] ?? "");
  });
}
