import type { Integration } from "../../agents/agent.ts";
import { signsOf } from "../../agents/screen.ts";

/** Such as `/compact`. An agent acts on it itself, and records no prompt. */
export const isCommand = (text: string): boolean => /^\/[\w:-]+(\s|$)/.test(text);

export function isRefusedCommand(text: string, screen: string): boolean {
  const refused = [...screen.matchAll(/(?:Unknown|Unrecognized) (?:slash )?(?:command|skill)\W+([\w:-]+)/g)];
  return isCommand(text) && refused.some(([, name]) => text.split(/\s/)[0] === `/${name}`);
}

/** A prompt as it has to be pasted for an agent to take all of it as text, in as few pieces as that agent allows. */
export function piecesOf(text: string, { hasShellMark, picksCommands, longestPaste }: Integration): string[] {
  if (picksCommands && isCommand(text) && !/\s/.test(text)) return [text];
  // Enter would pick a completion for such a word, or after a backslash begin a new line.
  const lastWord = text.slice(text.search(/(?<!\S)\S*$/));
  const closed = /[@$#/\\]/.test(lastWord) ? `${text} ` : text;
  const whole = hasShellMark ? closed.replace(/^(\s*)!/, "$1\\!") : closed;
  if (!longestPaste) return [whole];
  const pieces = [];
  for (let rest = whole; rest; ) {
    const { read } = new TextEncoder().encodeInto(rest, new Uint8Array(longestPaste));
    // An agent may trim a paste, so none but the last ends beside a space.
    const length =
      read === rest.length ? read : /^.*\S(?=\S)/su.exec(rest.slice(0, read))?.[0].length || read;
    pieces.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return pieces;
}

/** What an agent shows in place of a long paste, or of its middle. */
export const PLACEHOLDER = /\[[^\]]*(?:past|truncat)[^\]]*\]/i;
const PROMPT_MARK = /^[❯›>*]/;

/** Whether what stands at a prompt is that text, or as much of its end as fits, and nothing else. */
export function isDraftOf(draft: string, text: string): boolean {
  const signs = signsOf(text);
  // A draft that has scrolled in its box may begin with such a sign of its own.
  return [signsOf(draft).replace(PROMPT_MARK, ""), signsOf(draft)].some((shown) => {
    const [first = "", ...rest] = shown.split(PLACEHOLDER);
    return rest.length === 0
      ? signs.endsWith(first) && (first !== "" || signs === "")
      : signs.includes(first) && signs.endsWith(rest.at(-1) ?? "");
  });
}
