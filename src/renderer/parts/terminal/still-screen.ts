import type { Scope } from "../../window/scope.ts";
import { copySelection } from "./clipboard.ts";
import { withoutDeadPaneLine } from "./screen-text.ts";
import { createXterm, followAppearance } from "./surface.ts";
import { onlyWatch } from "./watching.ts";
import { correctMouseForZoom } from "./xterm-internals.ts";

const RESET = "\x1bc";
const HIDE_CURSOR = "\x1b[?25l";

/** Draws the end of a saved text as its terminal did. It takes no input. Returns what removes it. */
export function showStillScreen(scope: Scope, host: HTMLElement, text: string): () => void {
  const { terminal, fitter } = createXterm({ convertEol: true });

  function draw() {
    fitter.fit();
    terminal.write(`${RESET}${HIDE_CURSOR}${withoutDeadPaneLine(text)}`);
  }
  const removal = new AbortController();
  followAppearance({ scope, terminal, signal: removal.signal }, draw);

  onlyWatch(terminal);
  terminal.open(host);
  correctMouseForZoom(terminal);
  // xterm tells of a selection when the button is released.
  terminal.onSelectionChange(() => copySelection(scope, terminal));

  // An observer reports once at the start, which is the first drawing.
  const observer = new ResizeObserver(draw);
  observer.observe(host);
  return () => {
    removal.abort();
    observer.disconnect();
    terminal.dispose();
  };
}
