import { fold, LETTER, type Wanted } from "../store/search/terms.ts";

const [BEFORE, LENGTH] = [40, 200];

const IS_WORD = new RegExp(`^${LETTER}`, "u");

function patternOf(terms: string[], isOpenEnded: boolean): string {
  const source = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join(" ?");
  const [opens, closes] = [IS_WORD.test(terms[0] ?? ""), IS_WORD.test(terms.at(-1) ?? "") && !isOpenEnded];
  // The word comes before the look behind it, which would otherwise be tried at every character.
  return `${source}${opens ? `(?<!${LETTER}${source})` : ""}${closes ? `(?!${LETTER})` : ""}`;
}

/** The place in a text that has that place once it is folded. */
function unfold(text: string, place: number): number {
  let [from, to, left] = [0, text.length, place];
  while (from < to) {
    const middle = Math.ceil((from + to) / 2);
    const { length } = fold(text.slice(from, middle));
    if (length <= left) [from, left] = [middle, left - length];
    else to = middle - 1;
  }
  return from;
}

/** Gives a text's part around the words, best where they stand together, and where in that part they are. */
export function excerpter({ words, isOpenEnded }: Wanted) {
  const patterns = words.map((terms, index) => patternOf(terms, isOpenEnded && index === words.length - 1));
  const longestFirst = patterns.toSorted((a, b) => b.length - a.length);
  const anchors = [...new Set([patterns.join(" ?"), longestFirst[0] ?? ""])].map(
    (source) => new RegExp(source, "u"),
  );
  const any = new RegExp(longestFirst.join("|"), "gu");

  return (text: string): { excerpt: string; marks: [number, number][] } => {
    const folded = fold(text);
    const found = anchors.reduce<RegExpExecArray | null>(
      (first, anchor) => first ?? anchor.exec(folded),
      null,
    );
    const at = unfold(text, found?.index ?? 0);
    const end = Math.max(at - BEFORE + LENGTH, LENGTH, at + (found?.[0].length ?? 0));
    const before =
      at > BEFORE ? `…${text.slice(at - BEFORE, at).replace(/^\S{0,15} /, "")}` : text.slice(0, at);
    const excerpt = `${before}${text.slice(at, end)}${end < text.length ? "…" : ""}`.replace(/\p{Cs}/gu, "");
    const marks = [...fold(excerpt).matchAll(any)].map(({ index, 0: word }): [number, number] => [
      unfold(excerpt, index),
      unfold(excerpt, index + word.length),
    ]);
    return { excerpt, marks };
  };
}
