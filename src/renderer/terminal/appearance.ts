import type { ITheme, Terminal } from "@xterm/xterm";
import { token, useAppearance } from "../settings/appearance.ts";

const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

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
  const apply = () => {
    const { scheme, fontFamily, fontSize } = useAppearance.getState();
    const chosen = (fontFamily?.split(",") ?? []).map((name) =>
      JSON.stringify(name.trim().replace(/["']/g, "")),
    );
    terminal.options = {
      theme: currentTheme(),
      fontFamily: [...chosen, token("--font-mono")].join(", "),
      fontSize,
      lineHeight: 1.15,
      // Most programs choose their colours for a dark background.
      minimumContrastRatio: scheme === "light" ? 4.5 : 1,
    };
  };
  apply();
  const unsubscribe = useAppearance.subscribe(() => {
    apply();
    refit();
  });
  signal.addEventListener("abort", unsubscribe);
}
