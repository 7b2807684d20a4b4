import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { followAppearance } from "./appearance.ts";
import { lastWords } from "./last-words.ts";

const RESET = "\x1bc";
const HIDE_CURSOR = "\x1b[?25l";

/** Draws the end of a saved text as its terminal did, until `signal` aborts. It takes no input. */
export function showStillScreen(host: HTMLElement, text: string, signal: AbortSignal): void {
  const terminal = new Terminal({
    allowProposedApi: true,
    convertEol: true,
    disableStdin: true,
    scrollback: 0,
  });
  const fitter = new FitAddon();
  function draw() {
    fitter.fit();
    terminal.write(`${RESET}${HIDE_CURSOR}${lastWords(text)}`);
  }
  followAppearance(terminal, signal, draw);
  terminal.loadAddon(fitter);
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  terminal.open(host);

  // An observer reports once at the start, which is the first drawing.
  const observer = new ResizeObserver(draw);
  observer.observe(host);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    terminal.dispose();
  });
}
