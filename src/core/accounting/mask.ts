import { memoize } from "../support/caches.ts";
import { commandKey } from "./programs.ts";

const MASK = "•••";
const MAX_COMMAND_LENGTH = 1000;

const SECRET_NAME =
  "[\\w.-]{0,40}(?:token|secret|passw(?:or)?d|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|auth|cookie|[_-]key|[_-]pass|[_-]pat)";
const SECRET_FLAG = new RegExp(`^--?(?:${SECRET_NAME}|key|pass)$`, "i");

/** Each keeps its first group, and masks the rest of the match. */
const PATTERNS = [
  /(\b(?:Bearer|Basic) +)[\w.~+/=-]{6,}/gi,
  new RegExp(
    `((?:^|[\\s?&;,{"'])(?:${SECRET_NAME}|-{0,2}(?:key|pass|sig))(?:_\\w{1,20})?["']?(?:=|: *)["']?)[^\\s&"']+`,
    "gi",
  ),
  new RegExp(`((?:^|\\s)--?(?:${SECRET_NAME}|key|pass) +)[^\\s-]\\S*`, "gi"),
  // The next word of a JSON list, and the scheme that a header names before its key.
  new RegExp(`(["']--?(?:${SECRET_NAME}|key|pass)\\\\?["'] *, *\\\\?["'])[^"'\\\\]+`, "gi"),
  /(\b(?:Proxy-)?Authorization\\?["']? *[:=] *\\?["']?(?:[A-Za-z-]+ +)?)[^\s"'\\]+/gi,
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /(^|[^\w-])(?:(?:sk|pk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}/g,
  /(^|[\s=:])(?=[\w+]*\d)(?=[\w+]*[A-Za-z])[A-Za-z0-9+_]{32,}={0,2}(?=$|[\s"'&])/g,
];

/** Programs that take a password after a short flag. */
const SHORT_FLAGS: [program: RegExp, pattern: RegExp][] = [
  [/\b(mysql\w*|mariadb\w*) /, /( -p)\S+/g],
  [/\b(sshpass|mongo\w*|docker login) /, /( -p ?)\S+/],
  [/\bredis-cli /, /( -a )\S+/],
  [/\bcurl /, /( (?:-u|--user) ?[^\s:]+:)\S+/g],
];

/** Without what looks like a token or a password. */
export function masked(text: string): string {
  let line = text;
  for (const pattern of PATTERNS) line = line.replace(pattern, `$1${MASK}`);
  for (const [program, pattern] of SHORT_FLAGS)
    if (program.test(line)) line = line.replace(pattern, `$1${MASK}`);
  return line;
}

/** A command line for people to read. */
export const displayCommand = memoize(commandKey, ({ name, argv }): string => {
  const words = argv.map((word, index) =>
    SECRET_FLAG.test(argv[index - 1] ?? "") && !word.startsWith("-") ? MASK : word,
  );
  // Cut generously first, so that a secret which the final cut divides has been recognised whole.
  const line = masked((words.join(" ") || name).slice(0, MAX_COMMAND_LENGTH * 2));
  return line.length > MAX_COMMAND_LENGTH ? `${line.slice(0, MAX_COMMAND_LENGTH)}…` : line;
});
