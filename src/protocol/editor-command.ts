const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"[^"]*")+/gs;
const QUOTED = /\\(.)|'([^']*)'|"([^"]*)"/gs;
const OPENERS = /^(xdg-open|gio|gnome-open|kde-open\d?|kioclient\d?|exo-open|wslview)$/;
const SHELLS = /^(sh|bash|dash|zsh|ksh|fish|t?csh)$/;

export const PLACEHOLDER = /\{(path|line|column|host)\}/g;

export const programName = (word: string): string => word.slice(word.lastIndexOf("/") + 1);

/** Splits at spaces, outside quotes. Nothing is expanded. A quote that is never closed gives no words. */
export function wordsOfLine(line: string): string[] {
  if (line.replace(WORD, "").trim()) return [];
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2$3"));
}

export const lineOfWords = (words: string[]): string =>
  words.map((word) => (/^[^\s'"\\]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");

/** False if it would run a file, have a shell read the file's name, or leave the choice of program to the system. */
export function onlyEdits(words: string[]): boolean {
  const [program = "", ...rest] = words;
  const name = programName(program);
  const isOpener =
    words.some((word) => OPENERS.test(programName(word))) ||
    (name === "open" && !rest.some((word) => /^-[a-zA-Z]*[abet]$/.test(word)));
  const shell = words.findIndex((word) => SHELLS.test(programName(word)));
  // What a shell runs, be it a line or a file, is its first word that is no flag.
  const script = shell < 0 ? "" : (words.slice(shell + 1).find((word) => !word.startsWith("-")) ?? "{path}");
  // A word with spaces is a line for some program to read, as tmux and Emacs do.
  const isInCode = [script, ...words.filter((word) => /\s/.test(word))].some((word) =>
    word.includes("{path}"),
  );
  const hasUnknown = words.some((word) => /(?<![$#])\{[a-z]+\}/i.test(word.replace(PLACEHOLDER, "")));
  return program !== "" && program.search(PLACEHOLDER) < 0 && !isOpener && !isInCode && !hasUnknown;
}
