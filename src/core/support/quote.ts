/** Quotes words for a POSIX shell. tmux's command parser reads the same form. */
export const quote = (...words: string[]): string =>
  words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
