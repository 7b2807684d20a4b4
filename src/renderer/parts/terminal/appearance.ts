import type { ITerminalOptions, ITheme } from "@xterm/xterm";
import { follow } from "../../ui/stores.ts";
import { type Appearance, token } from "../../window/appearance.ts";
import type { Surface } from "./surface.ts";

const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

/** Reading a token makes the page work out its styles, so that is done once and not for each terminal. */
const knownOptions = new WeakMap<Appearance, ITerminalOptions>();

function optionsFor(appearance: Appearance): ITerminalOptions {
  const known = knownOptions.get(appearance);
  if (known) return known;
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
  knownOptions.set(appearance, options);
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
export function followAppearance(
  { scope, terminal, signal }: Omit<Surface, "host" | "machine">,
  refit: () => void,
) {
  terminal.options = optionsFor(scope.appearance.getState());
  follow(scope.appearance, signal, (next) => {
    terminal.options = optionsFor(next);
    refit();
  });
}
