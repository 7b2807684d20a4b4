import { masked } from "./mask.ts";

const TITLE_LENGTH = 60;
const GIST_LENGTH = 300;

/** On one line, and cut after a whole word where there is one. */
function shortened(text: string, length: number): string {
  const line = masked(text.trimStart().slice(0, 4 * length + 200))
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim();
  const letters = [...line];
  if (letters.length <= length) return line;
  return `${letters
    .slice(0, length)
    .join("")
    .replace(/ \S{0,15}$/u, "")}…`;
}

/** The start of a prompt, a reply or a question, for a list. */
export const gistOf = (text: string | null | undefined): string | null =>
  shortened(text ?? "", GIST_LENGTH) || null;

export const titleFor = (task: string): string => shortened(task, TITLE_LENGTH);
