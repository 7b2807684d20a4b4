/** Scripts that put no spaces between words. Each of their characters is a term, and a word is a run of those. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("");

/** A character that joins its neighbours in one term, as the source of a regular expression. */
export const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])`;

const STANDS_ALONE = new RegExp(String.raw`[^\p{L}\p{N}\p{M} ]|[${UNSPACED}]`, "gu");
const ASCII_SIGN = /[^a-z0-9 ]/g;
const NOT_ASCII = /[^ -~]/;

/** Accents, the vowel points of Hebrew and Arabic, and what only chooses how a character is drawn. */
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|\p{Variation_Selector}|\u00ad/gu;
const ALIKE: Record<string, string> = { ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i" };

/** A text on one line, as it is stored and shown. */
export const flatten = (text: string): string =>
  text
    .replace(/ ?(?:[^\S ]|[\p{Cc}\p{Cs}])[\s\p{Cc}\p{Cs}]*| {2,}/gu, " ")
    .trim()
    .normalize("NFC");

/** A flattened text without its case and its accents. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(/[ßςøłđı]/g, (letter) => ALIKE[letter] ?? letter)
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .normalize("NFC");
}

/** With spaces between them. Every sign is a term too, which is what tells "c++" from "c". */
export function termsOf(text: string): string {
  const folded = fold(text);
  return folded.replace(NOT_ASCII.test(folded) ? STANDS_ALONE : ASCII_SIGN, " $& ");
}

/** Whether every version of Unicode gives it the same terms. Node and Electron take turns on one index. */
export const hasLastingTerms = (text: string): boolean =>
  !/[^ -\u02af\u0400-\u052f\u2010-\u205e\u2190-\u27bf\u3001-\u3002\u4e00-\u9fa5\uff01-\uff5e]/.test(text);

/** Each word of a search, as the terms that must follow one another. `isOpenEnded`: the last one may go on. */
export type Wanted = { words: string[][]; isOpenEnded: boolean };

export const wordsOf = (text: string): string[][] =>
  flatten(text)
    .split(" ")
    .map((word) => termsOf(word).split(" ").filter(Boolean))
    .filter((terms) => terms.length > 0);
