import "@xterm/xterm/css/xterm.css";
import type { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import type { Client, TerminalStream } from "../../../protocol/client.ts";
import { classifyInput } from "../../../protocol/input.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import type { StreamEnd } from "../../../protocol/messages.ts";
import type { Interruption } from "../../supervisor/supervisor.ts";
import type { Appearance } from "../../window/appearance.ts";
import type { Scope } from "../../window/scope.ts";
import { connectClipboard } from "./clipboard.ts";
import { acceptDrops } from "./drop.ts";
import { acceptSoftKeys, handleKeys, withHeldCtrl } from "./keys.ts";
import { enableLinks } from "./links.ts";
import { correctMouseForZoom, shareWheelWithCanvas } from "./mouse.ts";
import { createXterm, followAppearance, type Surface } from "./surface.ts";
import { scrollByTouch } from "./touch-scroll.ts";
import { onlyWatch, shrinkToFit } from "./watching.ts";

const REASONS: Record<StreamEnd, string> = {
  elsewhere: "Another program took over this session. It is still running.",
  gone: "The session is no longer there.",
  failed: "The link to this session broke.",
};

/** Every resize makes the program in the pane draw itself again, so a drag is let to settle first. */
const RESIZE_SETTLE_MS = 60;

/** By their font and room. With its size known, a terminal is attached while xterm is still opening. */
const fittedSizes = new WeakMap<Appearance, Map<string, { cols: number; rows: number }>>();

/** One xterm in one element. Bytes pass between it and the supervisor without touching React. */
export class TerminalScreen {
  readonly #terminal: Terminal;
  readonly #fitter: FitAddon;
  readonly #disposal = new AbortController();
  readonly #host: HTMLElement;
  readonly #scope: Scope;
  readonly #run: string;
  readonly #isViewer: boolean;
  #stream: TerminalStream | null = null;
  #resizeTimer: number | undefined;
  readonly #resizeObserver = new ResizeObserver(() => {
    clearTimeout(this.#resizeTimer);
    this.#resizeTimer = window.setTimeout(() => this.#fit(), RESIZE_SETTLE_MS);
  });

  constructor(
    scope: Scope,
    host: HTMLElement,
    { run, ...about }: Pick<Surface, "machine" | "nodeId" | "isViewer"> & { run: string },
  ) {
    this.#scope = scope;
    this.#run = run;
    this.#isViewer = about.isViewer;
    this.#host = host;
    const { terminal, fitter } = createXterm({ macOptionClickForcesSelection: true });
    this.#terminal = terminal;
    this.#fitter = fitter;
    const surface = { scope, terminal, host, ...about, signal: this.#disposal.signal };
    // All this comes before it opens: from then on, each option has xterm write its styles again.
    followAppearance(surface, () => this.#fit());

    const drops = about.isViewer ? null : acceptDrops(surface);
    handleKeys(surface);
    enableLinks(surface);
    connectClipboard(surface);
    if (!drops) {
      onlyWatch(terminal);
      this.#open();
      return;
    }
    terminal.onData((data) => drops.admits(data) && this.#send(withHeldCtrl(scope, data)));
    terminal.onResize(({ cols, rows }) => this.#stream?.resize(cols, rows));
    acceptSoftKeys(surface);
    scrollByTouch(surface);
    shareWheelWithCanvas(surface);

    const room = `${host.clientWidth}x${host.clientHeight}`;
    const sizes = fittedSizes.get(scope.appearance.getState()) ?? new Map();
    fittedSizes.set(scope.appearance.getState(), sizes);
    const size = sizes.get(room);
    if (size) {
      terminal.resize(size.cols, size.rows);
      queueMicrotask(() => this.#open());
    } else {
      this.#open();
      sizes.set(room, { cols: terminal.cols, rows: terminal.rows });
    }
  }

  /** Returns the function that detaches. */
  attach(client: Client, nodeId: string, onInterrupted: (interruption: Interruption) => void): () => void {
    const terminal = this.#terminal;
    let wanted = true;
    terminal.reset();

    const stream = client.attach(nodeId, terminal, {
      output: (data, parsed) => terminal.write(data, parsed),
      closed: (why) => onInterrupted({ why, reason: REASONS[why] }),
      gap: () => this.#noteGap(),
      sized: (cols, rows) => {
        this.#resize({ cols, rows });
        this.#fit();
      },
    });
    void stream.attached.then((reply) => {
      if (wanted && !reply.ok) onInterrupted({ why: "failed", reason: reply.reason });
    });
    this.#stream = stream;

    return () => {
      wanted = false;
      this.#stream = null;
      stream.detach();
    };
  }

  focus(): void {
    this.#open();
    this.#terminal.focus();
  }

  type(keys: string): void {
    this.#terminal.input(keys);
  }

  dispose(): void {
    clearTimeout(this.#resizeTimer);
    this.#resizeObserver.disconnect();
    this.#disposal.abort();
    this.#terminal.dispose();
  }

  #send(data: string): void {
    if (classifyInput(data).typed) {
      if (!this.#stream) this.#noteGap();
      if (this.#scope.supervisor.gaps.getState()[this.#run]) return;
      this.#stream?.resume();
    }
    this.#stream?.write(data);
  }

  #noteGap(): void {
    this.#scope.supervisor.gaps.setState({ [this.#run]: true });
  }

  #open(): void {
    if (this.#terminal.element || this.#disposal.signal.aborted) return;
    this.#terminal.open(this.#host);
    correctMouseForZoom(this.#terminal);
    this.#fit();
    this.#resizeObserver.observe(this.#host);
  }

  #fit(): void {
    const terminal = this.#terminal;
    if (this.#isViewer) shrinkToFit(terminal, this.#fitter, this.#scope.appearance.getState().fontSize);
    else this.#resize(this.#fitter.proposeDimensions());
  }

  #resize(size: { cols: number; rows: number } | undefined): void {
    if (!size || Number.isNaN(size.cols + size.rows)) return;
    this.#terminal.resize(
      Math.min(size.cols, LIMITS.terminalCells),
      Math.min(size.rows, LIMITS.terminalCells),
    );
  }
}
