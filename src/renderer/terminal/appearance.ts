import type { ITheme, Terminal } from "@xterm/xterm";

const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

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

/** xterm cannot read CSS variables, so the tokens are copied to it, and again when the scheme changes. */
export function followAppearance(terminal: Terminal, signal: AbortSignal): void {
  const apply = () => {
    terminal.options = {
      theme: currentTheme(),
      fontFamily: token("--font-mono"),
      fontSize: Number.parseFloat(token("--text-body")),
      lineHeight: 1.15,
    };
  };
  apply();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", apply, { signal });
}
