import { stripVTControlCharacters } from "node:util";

export type Line = {
  text: string;
  /** With its colours. */
  raw: string;
};

/** What a pane shows, without the empty lines at its end. */
export type Screen = Line[];

export function parseScreen(captured: string): Screen {
  const lines = captured.split("\n").map((raw) => ({ raw, text: stripVTControlCharacters(raw).trimEnd() }));
  return lines.slice(0, lines.findLastIndex(({ text }) => text !== "") + 1);
}

export const textOf = (lines: Line[]): string => lines.map(({ text }) => text).join("\n");

/** The last lines that are not empty, where an agent's prompt or dialog is. Above them is its conversation. */
export const footOf = (screen: Screen, count: number): string =>
  textOf(screen.filter(({ text }) => text.trim()).slice(-count));

/** A rule may carry a name, or a spinner. */
const isRule = ({ text }: Line) => /^──.*─$/.test(text);

/** What lies between the last two rules, which is how most agents frame their prompt, and what is around that. */
export function boxOf(screen: Screen, isEdge = isRule) {
  const bottom = screen.findLastIndex(isEdge);
  const top = screen.slice(0, Math.max(0, bottom)).findLastIndex(isEdge);
  if (top < 0) return null;
  return {
    above: screen[top - 1]?.text ?? "",
    rule: screen[top]?.text ?? "",
    inside: screen.slice(top + 1, bottom),
    below: textOf(screen.slice(bottom + 1)),
  };
}

/** What wrapping, frames and markup leave of a text. */
export const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** What wrapping and frames leave of a text. Agents also turn tabs into spaces, and drop invisible characters. */
export const signsOf = (text: string): string =>
  text.normalize().replace(/[\s\p{Cf}\u2500-\u259f]|\p{Variation_Selector}/gu, "");

export const ESC = "\x1b";
export const STYLE = `${ESC}\\[[\\d;]*m`;
const FAINT = `${ESC}\\[(?:0;)?2m`;

const SETS_BACKGROUND = new RegExp(`${ESC}\\[(0|4\\d|10\\d)(?:;[\\d;]*)?m`, "g");
const INDENT = new RegExp(`^(?:${STYLE}|\\s)*`);

/** For each line, whether its text begins on a background of its own. A style holds from one line into the next. */
export function shadesOf(screen: Screen): boolean[] {
  const after = (styled: string, before: boolean) => {
    const code = [...styled.matchAll(SETS_BACKGROUND)].at(-1)?.[1];
    return code ? code !== "0" && code !== "49" : before;
  };
  let isShaded = false;
  return screen.map(({ raw }) => {
    const atText = after(INDENT.exec(raw)?.[0] ?? "", isShaded);
    isShaded = after(raw, isShaded);
    return atText;
  });
}

/** Whether only a hint follows a prompt's mark. A hint is faint, but for a first letter that may carry the cursor. */
export function isOnlyHint(lines: Line[], mark: string): boolean {
  const [line, more] = lines;
  if (!line || more) return false;
  const hint = new RegExp(
    `${mark}(?:${STYLE}|\\s)*(?:${ESC}\\[7m.(?:${STYLE})*)?${FAINT}(?:${STYLE})*[^${ESC}]*(?:${STYLE}|\\s)*$`,
  );
  return line.text.trim() === mark || hint.test(line.raw);
}

/** The name of the first pattern that a text matches. */
export const firstMatch = (text: string, patterns: Record<string, RegExp>): string | undefined =>
  Object.entries(patterns).find(([, pattern]) => pattern.test(text))?.[0];
