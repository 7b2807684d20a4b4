import type { ITerminalOptions, ITheme, Terminal } from "@xterm/xterm";
import { token, useAppearance } from "../settings/appearance.ts";

const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

/** Reading a token makes the page work out its styles, so that is done once and not for each terminal. */
let shared: { appearance: object; options: ITerminalOptions } | undefined;

function currentOptions(): ITerminalOptions {
  const appearance = useAppearance.getState();
  if (shared?.appearance === appearance) return shared.options;
  const { scheme, fontFamily, fontSize } = appearance;
  const chosen = (fontFamily?.split(",") ?? []).map((name) =>
    JSON.stringify(name.trim().replace(/["']/g, "")),
  );
  const options = {
    theme: currentTheme(),
    fontFamily: [...chosen, token("--font-mono")].join(", "),
    fontSize,
    // Most programs choose their colours for a dark background.
    minimumContrastRatio: scheme === "light" ? 4.5 : 1,
  };
  shared = { appearance, options };
  return options;
}

function currentTheme(): ITheme {
  const palette = COLOURS.flatMap((colour) => {
    const name = colour.toLowerCase();
    return [
      [name, token(`--terminal-${name}`)],
      [`bright${colour}`, token(`--terminal-bright-${name}`)],
    ];
  });
  return {
    ...Object.fromEntries(palette),
    background: token("--terminal-background"),
    foreground: token("--ink"),
    cursor: token("--accent"),
    cursorAccent: token("--terminal-background"),
    selectionBackground: token("--terminal-selection"),
  };
}

/** xterm cannot read CSS variables, so the tokens are copied to it. `refit` runs after each later change. */
export function followAppearance(terminal: Terminal, signal: AbortSignal, refit: () => void): void {
  terminal.options = currentOptions();
  const unsubscribe = useAppearance.subscribe(() => {
    terminal.options = currentOptions();
    refit();
  });
  signal.addEventListener("abort", unsubscribe);
}
