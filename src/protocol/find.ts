const EXCERPT = { before: 30, length: 160 };
const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** A text without capitals matches in any case. */
export const matcherOf = (text: string): RegExp =>
  new RegExp(text.replace(SPECIAL, "\\$&"), text === text.toLowerCase() ? "gi" : "g");

/** How often a text occurs, and the line of the last time. Null if it does not. */
export function occurrences(history: string, text: string): { count: number; line: string } | null {
  let [count, last] = [0, 0];
  for (const { index } of history.matchAll(matcherOf(text))) [count, last] = [count + 1, index];
  if (count === 0) return null;
  const start = Math.max(history.lastIndexOf("\n", last) + 1, last - EXCERPT.before);
  const [line = ""] = history.slice(start, start + EXCERPT.length).split("\n");
  return { count, line: line.trim() };
}
