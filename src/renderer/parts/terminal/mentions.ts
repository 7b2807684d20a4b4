import { PATHS_AT_ONCE } from "../../../protocol/operations/editor.ts";

export type Target = { path: string; line?: number; column?: number };
/** A stretch of text that may name a file. `end` is exclusive, and comes after the line and column. */
export type Mention = Target & { start: number; end: number };

/** A row is read in three ways. */
const MOST_MENTIONS = PATHS_AT_ONCE / 3;
const MOST_STARTS = 16;
const MOST_SPACES = 4;
const MOST_LENGTH = 1024;
/** Agents draw frames around their output. */
const GAP = "\\s\\u2500-\\u257f";
const STARTS = new RegExp(`(?<=^|[${GAP}([{<"'\`=:,@“‘「（：])[^${GAP}]`, "gu");
const ENDS = new RegExp(
  `(?<=[^${GAP}])(?=$|[${GAP}()\\]}>"'\`,;:#”’」）：，。]|[.!?]+(?:$|[${GAP})"']))`,
  "gu",
);
const NEVER_IN_A_PATH = /["`<>|\u2500-\u257f]|\s\s|:[\s\d/]|^\/\/|\s\/|^[./]+$/u;
const LIKE_A_PATH = /\/|\.[\p{L}\p{N}]/u;

/** `:3:5` of most tools, `(3,5)` of tsc, `", line 3` of Python, `: line 3` of a shell, `#L3` of the web. */
const POSITION =
  /^(?::(\d{1,9})(?::(\d{1,9}))?| ?\((\d{1,9})(?:, ?(\d{1,9}))?\)|["']?[,:]? (?:on )?line (\d{1,9})(?:, col(?:umn)? (\d{1,9}))?|#L?(\d{1,9})(?:C(\d{1,9}))?)/;
const FILE_URL = /\bfile:\/\/[^\s"'<>`]*[^\s"'<>`).,;:\]]/g;

function positionIn(rest: string): Omit<Target, "path"> & { length: number } {
  const [whole = "", ...numbers] = POSITION.exec(rest) ?? [];
  const [line, column] = numbers.filter((each) => each !== undefined).map(Number);
  return { length: whole.length, ...(line && { line }), ...(line && column && { column }) };
}

/** Its host is passed over, since programs put the name of their own machine there. */
export function targetOfUrl(address: string): Target | null {
  const [, encoded, rest = ""] = /^file:\/\/[^/]*(\/.*?)((?::\d+){0,2}|#.*)$/i.exec(address) ?? [];
  const { length, ...position } = positionIn(rest);
  try {
    return encoded && !encoded.includes("%00") ? { path: decodeURIComponent(encoded), ...position } : null;
  } catch {
    return null;
  }
}

const spacesIn = ({ path }: Mention) => path.split(" ").length - 1;

/**
 * Every reading of a text as a path that includes one of its characters. Names may hold spaces and
 * brackets, so only the machine can tell which is meant. The plainest come first, in case they are too many.
 */
export function mentionsAt(text: string, index: number): Mention[] {
  const mentions = [...text.matchAll(FILE_URL)].flatMap(({ 0: address, index: start }): Mention[] => {
    const target = targetOfUrl(address);
    return target ? [{ ...target, start, end: start + address.length }] : [];
  });
  const ends = [...text.matchAll(ENDS)].map((match) => match.index);
  const starts = [...text.matchAll(STARTS)].map((match) => match.index).filter((start) => start <= index);
  for (const start of starts.slice(-MOST_STARTS)) {
    for (const stop of ends) {
      if (stop <= start) continue;
      const written = text.slice(start, stop);
      if (written.length > MOST_LENGTH || written.split(" ").length > MOST_SPACES + 1) break;
      const { length, ...position } = positionIn(text.slice(stop));
      if (stop + length <= index) continue;
      if (NEVER_IN_A_PATH.test(written) || !(position.line || LIKE_A_PATH.test(written))) continue;
      const mention = { path: written.replace(/\\(.)/g, "$1"), ...position, start, end: stop + length };
      mentions.push(mention);
      // As git prints the two sides of a diff.
      if (/^[ab]\/./.test(written)) mentions.push({ ...mention, path: mention.path.slice(2) });
    }
  }
  return mentions
    .filter(({ start, end, path }) => start <= index && index < end && path.length <= MOST_LENGTH)
    .sort((one, other) => spacesIn(one) - spacesIn(other))
    .slice(0, MOST_MENTIONS);
}
