import { z } from "zod";
import { COMMANDS, type CommandName } from "./commands.ts";

type Keys = { label: string; mac?: string; elsewhere?: string };

const alike = (keys: string) => ({ mac: keys, elsewhere: keys });

/** These mean something only while a terminal has the keyboard. */
const IN_A_TERMINAL = {
  copy: { label: "Copy", mac: "Cmd+C", elsewhere: "Ctrl+Shift+C" },
  paste: { label: "Paste", mac: "Cmd+V", elsewhere: "Ctrl+Shift+V" },
  "new-line": { label: "New line in an agent", ...alike("Shift+Enter") },
  "page-up": { label: "A page back in history", ...alike("Shift+PageUp") },
  "page-down": { label: "A page on in history", ...alike("Shift+PageDown") },
  "leave-terminal": { label: "Out to its node", ...alike("Ctrl+F6") },
} satisfies Record<string, Keys>;

export type ShortcutName = CommandName | keyof typeof IN_A_TERMINAL;

/** Everything that can have keys. */
export const SHORTCUTS: Record<ShortcutName, Keys> = { ...COMMANDS, ...IN_A_TERMINAL };
export const SHORTCUT_NAMES = Object.keys(SHORTCUTS) as ShortcutName[];

const MODIFIERS = {
  Ctrl: /^(ctrl|control)$/,
  Alt: /^(alt|option|opt)$/,
  Shift: /^shift$/,
  Cmd: /^(cmd|command|meta|super)$/,
};
const EDITING_KEYS = [
  "Enter",
  "Tab",
  "Backspace",
  "Delete",
  "Insert",
  "Home",
  "End",
  "PageUp",
  "PageDown",
  "Up",
  "Down",
  "Left",
  "Right",
];

/** In one spelling, which is also Electron's. Null if it is no key, or one that people type with. */
export function parseShortcut(text: string): string | null {
  const words = text
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/\+(\+|plus)$/, "+=")
    .split("+");
  const last = (words.pop() ?? "").replace(/^arrow/, "").replace(/^return$/, "enter");
  const held = Object.entries(MODIFIERS).flatMap(([name, spellings]) =>
    words.some((word) => spellings.test(word)) ? [name] : [],
  );
  const named = EDITING_KEYS.find((key) => key.toLowerCase() === last);
  const isFunctionKey = /^f([1-9]|1\d|2[0-4])$/.test(last);
  const key =
    named ??
    (last === "space"
      ? "Space"
      : isFunctionKey || /^[a-z\d,./;'`[\]\\=-]$/.test(last)
        ? last.toUpperCase()
        : null);
  const isSafe = isFunctionKey || held.some((name) => name !== "Shift" || named);
  return key && isSafe && held.length === words.length ? [...held, key].join("+") : null;
}

const Shortcut = z.string().max(100).transform(parseShortcut).pipe(z.string());

/** What the user has changed. Null is no keys. */
export const Rebindings = z
  .record(z.string().trim().toLowerCase(), Shortcut.nullable())
  .pipe(z.partialRecord(z.enum(SHORTCUT_NAMES), z.string().nullable()))
  .refine((chosen) => {
    const keys = Object.values(chosen).filter(Boolean);
    return new Set(keys).size === keys.length;
  });
export type Rebindings = z.infer<typeof Rebindings>;

export type Bindings = Partial<Record<ShortcutName, string>>;

/** Keys that the user has given to one thing are no longer another's. */
export function bindingsOf(chosen: Rebindings, onMac: boolean): Bindings {
  const taken = Object.values(chosen);
  return Object.fromEntries(
    SHORTCUT_NAMES.flatMap((name) => {
      const usual = parseShortcut(SHORTCUTS[name][onMac ? "mac" : "elsewhere"] ?? "");
      const keys = name in chosen ? chosen[name] : taken.includes(usual) ? null : usual;
      return keys ? [[name, keys]] : [];
    }),
  );
}
