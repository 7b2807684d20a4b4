import { type Screen, textOf } from "./screen.ts";

export type Option = { label: string; number: number | null; isSelected: boolean };

/** A dialog that offers a choice. `text` is all of it, without its frame. */
export type Menu = { text: string; options: Option[]; keys: { back: string; on: string } };

const MARK = "[❯›●>→]";
const NUMBERED = new RegExp(`^ *(${MARK})? *(\\d+)\\. +(.+)`);
const MARKED = new RegExp(`^( *${MARK} )\\S`);
/** A frame's top, a rule, or the first words of a dialog that has neither. */
const BEGINNING = /^ {0,3}[╭┌]|^─{10}|^ {0,3}\? \S|^ {0,3}Would you like to /;
/** Below its options a dialog has only hints and its frame. More than that, and they are a part of the conversation. */
const MOST_LINES_BELOW = 10;
const LINES_WITHOUT_BEGINNING = 12;

/** Keeps each line's columns. */
const unframed = (text: string) => text.replace(/[\u2500-\u259f]/g, " ").trimEnd();

export const plainText = (lines: string[]): string =>
  lines
    .map((line) => unframed(line).trim())
    .filter(Boolean)
    .join("\n");

type Found = Option & { at: number };

function numberedIn(lines: string[]): Found[] {
  const found = lines.flatMap((line, at) => {
    const [, mark, number, label] = NUMBERED.exec(line) ?? [];
    return label ? { at, label, number: Number(number), isSelected: Boolean(mark) } : [];
  });
  const last = found.slice(found.findLastIndex(({ number }) => number === 1));
  return last.every(({ number }, index) => number === index + 1) && last.some(({ isSelected }) => isSelected)
    ? last
    : [];
}

/** The lines around the marked one that begin in the same column. */
function unnumberedIn(lines: string[]): Found[] {
  const marked = lines.findLastIndex((line) => MARKED.test(line));
  const column = MARKED.exec(lines[marked] ?? "")?.[1]?.length;
  if (!column || NUMBERED.test(lines[marked] ?? "")) return [];
  const isOption = (at: number) => at === marked || lines[at]?.search(/\S/) === column;
  let first = marked;
  while (isOption(first - 1)) first--;
  const found: Found[] = [];
  for (let at = first; isOption(at); at++)
    found.push({ at, label: lines[at]?.slice(column) ?? "", number: null, isSelected: at === marked });
  return found;
}

/** For an agent that is known to show a dialog. Null unless it has a list of options, with one of them selected. */
export function readMenu(screen: Screen): Menu | null {
  const lines = screen.map(({ text }) => unframed(text));
  const numbered = numberedIn(lines);
  const options = numbered.length > 0 ? numbered : unnumberedIn(lines);
  const [first, last] = [options[0], options.at(-1)];
  if (!first || !last || first === last || options.filter(({ isSelected }) => isSelected).length !== 1)
    return null;
  if (lines.slice(last.at + 1).filter(Boolean).length > MOST_LINES_BELOW) return null;
  const beginning = screen.slice(0, first.at).findLastIndex(({ text }) => BEGINNING.test(text));
  const top = beginning < 0 ? Math.max(0, first.at - LINES_WITHOUT_BEGINNING) : beginning;
  return {
    text: plainText(textOf(screen.slice(top, last.at + 1)).split("\n")),
    options: options.map(({ at, ...option }) => option),
    keys: { back: "Up", on: "Down" },
  };
}

const ALLOWS_ONCE = /^(Yes|Yes, proceed \(y\)|Allow once|Yes, allow once)$/;
const DENIES = /^(No\b|Reject$)/;
/** A long command can push it off the screen. Esc denies all the same. */
const OUT_OF_SIGHT: Option = { label: "No", number: null, isSelected: false };

/** The two answers to a question for permission. Null unless it is sure to be one. `asks` is its agent's wording. */
export function permissionIn(
  { text, options }: Menu,
  asks: RegExp | undefined,
): { allow: Option; deny: Option } | null {
  const [allow, another] = options.filter(({ label }) => ALLOWS_ONCE.test(label));
  const deny = options.findLast(({ label }) => DENIES.test(label)) ?? OUT_OF_SIGHT;
  return asks?.test(text) && allow && !another ? { allow, deny } : null;
}

const folded = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** The one option that a text names: by its number, by all its words, or by first words that no other has. */
export function optionNamed({ options }: Menu, text: string): Option | null {
  const name = folded(text);
  const ways = [
    ({ number }: Option) => String(number) === name && /^\s*\d+\.?\s*$/.test(text),
    ({ label }: Option) => folded(label) === name,
    ({ label }: Option) => folded(label).startsWith(`${name} `),
  ];
  const [only = null, another] =
    ways.map((names) => options.filter(names)).find((named) => named.length > 0) ?? [];
  return another ? null : only;
}
