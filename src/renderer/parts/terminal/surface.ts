import { FitAddon } from "@xterm/addon-fit";
import { type ITerminalInitOnlyOptions, type ITerminalOptions, type ITheme, Terminal } from "@xterm/xterm";
import { follow } from "../../ui/stores.ts";
import { type Appearance, token } from "../../window/appearance.ts";
import type { Scope } from "../../window/scope.ts";
import { countCellsAsTmux } from "./cell-widths.ts";

type OpenXterm = { scope: Scope; terminal: Terminal; signal: AbortSignal };

/** What each behaviour of a terminal is attached to. It lasts until `signal` aborts. */
export type Surface = OpenXterm & { host: HTMLElement; machine: string; nodeId: string; isViewer: boolean };

export function createXterm(options: ITerminalOptions & ITerminalInitOnlyOptions): {
  terminal: Terminal;
  fitter: FitAddon;
} {
  const terminal = new Terminal({
    allowProposedApi: true,
    // tmux owns history.
    scrollback: 0,
    // It would press arrow keys, which fetch an earlier command or choose in an agent's dialog.
    altClickMovesCursor: false,
    ...options,
  });
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  countCellsAsTmux(terminal);
  return { terminal, fitter };
}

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
    // Most programs choose their colours for a dark background, and those that ask keep theirs when the theme changes.
    minimumContrastRatio: scheme === "light" ? 4.5 : 3,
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
export function followAppearance({ scope, terminal, signal }: OpenXterm, refit: () => void): void {
  terminal.options = optionsFor(scope.appearance.getState());
  follow(scope.appearance, signal, (next) => {
    terminal.options = optionsFor(next);
    refit();
  });
}
