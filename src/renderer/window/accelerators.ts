import { parseShortcut } from "../../protocol/shortcuts.ts";

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

const BY_PLACE: Record<string, string> = {
  ...{ Comma: ",", Period: ".", Slash: "/", Semicolon: ";", Quote: "'", Backquote: "`" },
  ...{ BracketLeft: "[", BracketRight: "]", Backslash: "\\", Equal: "=", Minus: "-", Space: "Space" },
};
const MAC_SIGNS: Record<string, string> = { Shift: "⇧", Cmd: "⌘", Ctrl: "⌃", Alt: "⌥", Enter: "↩" };

/**
 * The shortcut that a press is, by what it types or else by its place: Shift changes what a punctuation key types,
 * and some layouts have no Latin letters.
 */
export function keysOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }: KeyPress): string | null {
  const held = Object.entries({ Ctrl: ctrlKey, Alt: altKey, Shift: shiftKey, Cmd: metaKey }).flatMap(
    ([name, isDown]) => (isDown ? [name] : []),
  );
  const read = (each: string | undefined) => (each ? parseShortcut([...held, each].join("+")) : null);
  const letter = /^[ -~]$/.test(key) ? undefined : /^Key(.)$/.exec(code)?.[1];
  return read(key) ?? read(BY_PLACE[code] ?? /^Digit(.)$/.exec(code)?.[1] ?? letter);
}

export const inMacSigns = (accelerator: string): string =>
  accelerator
    .split("+")
    .map((part) => MAC_SIGNS[part] ?? part)
    .join("");
