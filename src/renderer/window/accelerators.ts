export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

const CODES: Record<string, string> = {
  ",": "Comma",
  "/": "Slash",
  "[": "BracketLeft",
  "]": "BracketRight",
  "=": "Equal",
  "-": "Minus",
};
const MAC_SIGNS: Record<string, string> = { Shift: "⇧", Cmd: "⌘", Ctrl: "⌃", Alt: "⌥", Enter: "↩" };

/** Shift changes what a punctuation key types, and some layouts have no Latin letters: there the place decides. */
function isKey({ key, code }: KeyPress, wanted: string): boolean {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase() === wanted;
  return key === wanted || [CODES[wanted], `Key${wanted}`, `Digit${wanted}`].includes(code);
}

export function matches(press: KeyPress, accelerator: string): boolean {
  const parts = accelerator.split("+");
  const held = { Ctrl: press.ctrlKey, Cmd: press.metaKey, Shift: press.shiftKey, Alt: press.altKey };
  return (
    Object.entries(held).every(([modifier, down]) => parts.includes(modifier) === down) &&
    isKey(press, parts.at(-1) ?? "")
  );
}

export const inMacSigns = (accelerator: string): string =>
  accelerator
    .split("+")
    .map((part) => MAC_SIGNS[part] ?? part)
    .join("");
