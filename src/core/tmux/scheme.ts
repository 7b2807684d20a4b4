import type { Scheme } from "../../protocol/terminals.ts";
import { quote } from "../support/programs.ts";
import type { TmuxCommand } from "./command.ts";

/**
 * tmux tells a program that asks for the terminal's colours those of its window's style, and paints with them too.
 * Each is a shade off the app's own, so that what tmux paints can be told from what a program chose.
 */
const COLOURS = {
  light: { fg: [0x19, 0x20, 0x2c], bg: [0xfe, 0xff, 0xfd] },
  dark: { fg: [0xe2, 0xe9, 0xed], bg: [0x12, 0x14, 0x1c] },
} satisfies Record<Scheme, unknown>;

const hex = (rgb: number[]) => `#${Buffer.from(rgb).toString("hex")}`;

/** Null is no style. Setting an option redraws every client of the server, so it is set only where it differs. */
export function schemeCommand(target: string, scheme: Scheme | null): TmuxCommand {
  const style = scheme ? `fg=${hex(COLOURS[scheme].fg)},bg=${hex(COLOURS[scheme].bg)}` : "default";
  const commands = [
    quote("set-option", "-w", "-t", target, "window-style", style),
    quote("set-option", "-w", "-t", target, "@moorage-scheme", scheme ?? ""),
  ];
  return ["if-shell", "-F", "-t", target, `#{!=:#{@moorage-scheme},${scheme ?? ""}}`, commands.join(" ; ")];
}

const ESC = "\x1b";
const PAINT = new RegExp(
  Object.values(COLOURS)
    .flatMap(({ fg, bg }) => [`38;2;${fg.join(";")}`, `48;2;${bg.join(";")}`])
    .map((colour) => `${ESC}\\[${colour}m`)
    .join("|"),
  "g",
);
const UNFINISHED = new RegExp(`${ESC}(\\[[\\d;]{0,16})?$`);

/** Makes the function that turns that paint back into a terminal's own colours, in output that may be cut anywhere. */
export function withoutSchemePaint(): (data: string) => string {
  let held = "";
  return (data) => {
    const text = held + data;
    held = UNFINISHED.exec(text.slice(-18))?.[0] ?? "";
    return text.slice(0, text.length - held.length).replace(PAINT, (paint) => `${ESC}[${paint[2]}9m`);
  };
}
