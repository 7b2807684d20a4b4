import { lastWords } from "../../terminal/last-words.ts";

const ESC = "\x1b";
const COLOURS_AND_LINKS = new RegExp(`${ESC}\\[[\\d;:]*m|${ESC}\\]8;.*?${ESC}\\\\`, "g");
const MOST_LINES = 8;

/** The end of a screen as plain text, less the blank lines and the rules of an agent's input box. */
export const lastLines = (screen: string): string =>
  lastWords(screen.replace(COLOURS_AND_LINKS, ""))
    .split("\n")
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .slice(-MOST_LINES)
    .map((line) => line.trim().slice(0, 120))
    .join("\n");
