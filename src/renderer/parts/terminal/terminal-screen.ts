import "@xterm/xterm/css/xterm.css";
import type { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import type { Client, TerminalStream } from "../../../protocol/client.ts";
import { classifyInput } from "../../../protocol/input.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import type { StreamEnd } from "../../../protocol/messages.ts";
import type { Interruption } from "../../supervisor/supervisor.ts";
import { isPhone } from "../../ui/platform.ts";
import type { Appearance } from "../../window/appearance.ts";
import type { Scope } from "../../window/scope.ts";
import { connectClipboard } from "./clipboard.ts";
import { acceptDrops } from "./drop.ts";
import { History } from "./history/history.ts";
import { acceptSoftKeys, handleKeys, withHeldCtrl } from "./keys.ts";
import { enableLinks } from "./links.ts";
import { routeButtons } from "./mouse/buttons.ts";
import { scrollByTouch } from "./mouse/touch-scroll.ts";
import { routeWheel } from "./mouse/wheel.ts";
import { Panes } from "./panes.ts";
import { createCopyPermit } from "./relayed-copies.ts";
import { createXterm, followAppearance, type Surface } from "./surface.ts";
import { onlyWatch, shrinkToFit } from "./watching.ts";
import { correctMouseForZoom, cutRowsOnResize, keepSelectionOnItsText } from "./xterm-internals.ts";

const REASONS: Record<StreamEnd, string> = {
  elsewhere: "Another program took over this session. It is still running.",
  gone: "The session is no longer there.",
  failed: "The link to this session broke.",
};

/** Every resize makes the program in the pane draw itself again, so a drag is let to settle first. */
const RESIZE_SETTLE_MS = 60;

type Size = { cols: number; rows: number };

/** By their font and room. With its size known, a terminal is attached while xterm is still opening. */
const fittedSizes = new WeakMap<Appearance, Map<string, Size>>();

/** One xterm in one element. Bytes pass between it and the supervisor without touching React. */
export class TerminalScreen {
  readonly history: History;
  readonly #panes: Panes;
  readonly #terminal: Terminal;
  readonly #fitter: FitAddon;
  readonly #disposal = new AbortController();
  readonly #host: HTMLElement;
  readonly #scope: Scope;
  readonly #run: string;
  readonly #isViewer: boolean;
  #stream: TerminalStream | null = null;
  /** What fits its element, and what another has given the session instead. */
  #room: Size = { cols: 80, rows: 24 };
  #given: Size | null = null;
  #resizeTimer: number | undefined;
  readonly #resizeObserver = new ResizeObserver(() => {
    clearTimeout(this.#resizeTimer);
    this.#resizeTimer = window.setTimeout(() => this.#fit(), RESIZE_SETTLE_MS);
  });

  constructor(
    scope: Scope,
    host: HTMLElement,
    { run, ...about }: Pick<Surface, "machine" | "nodeId" | "isViewer"> & { run: string },
    onHistory: (isOpen: boolean) => void,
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
    const [panes, permit] = [new Panes(surface), createCopyPermit()];
    const history = new History(surface, panes, onHistory);
    [this.#panes, this.history] = [panes, history];

    const drops = about.isViewer ? null : acceptDrops(surface);
    handleKeys(surface, (by) => about.isViewer || history.turnPage(by));
    enableLinks(surface);
    connectClipboard(surface, permit.use);
    keepSelectionOnItsText(terminal);
    cutRowsOnResize(terminal);
    if (!drops) {
      onlyWatch(terminal);
      this.#open();
      return;
    }
    terminal.onData((data) => drops.admits(data) && this.#send(withHeldCtrl(scope, data)));
    acceptSoftKeys(surface);
    scrollByTouch(surface);
    routeWheel(surface, { panes, history });
    routeButtons(surface, { panes, history, onProgramSelects: permit.grant });

    const room = `${host.clientWidth}x${host.clientHeight}`;
    const sizes = fittedSizes.get(scope.appearance.getState()) ?? new Map();
    fittedSizes.set(scope.appearance.getState(), sizes);
    const size = sizes.get(room);
    if (size) {
      this.#room = size;
      terminal.resize(size.cols, size.rows);
      queueMicrotask(() => this.#open());
    } else {
      this.#open();
      sizes.set(room, this.#room);
    }
  }

  /** Returns the function that detaches. */
  attach(client: Client, nodeId: string, onInterrupted: (interruption: Interruption) => void): () => void {
    const terminal = this.#terminal;
    let wanted = true;
    terminal.reset();
    if (this.#given) this.#give(null);

    // A phone is too small to read what has a desktop's size.
    const stream = client.attach(
      nodeId,
      { ...this.#room, adapts: true, leads: isPhone() },
      {
        output: (data, parsed) => terminal.write(data, parsed),
        closed: (why) => onInterrupted({ why, reason: REASONS[why] }),
        gap: () => this.#noteGap(),
        sized: (size) => this.#give(size),
        emoji: (joining) => {
          terminal.unicode.activeVersion = joining;
        },
      },
    );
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
      this.history.close();
      this.#panes.forget();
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

  #give(size: Size | null): void {
    this.#given = size;
    this.#fit();
  }

  #fit(): void {
    const [terminal, { fontSize }] = [this.#terminal, this.#scope.appearance.getState()];
    terminal.options.fontSize = fontSize;
    const room = this.#isViewer ? undefined : this.#fitter.proposeDimensions();
    if (room && !Number.isNaN(room.cols + room.rows)) {
      const [cols, rows] = [
        Math.min(room.cols, LIMITS.terminalCells),
        Math.min(room.rows, LIMITS.terminalCells),
      ];
      if (cols !== this.#room.cols || rows !== this.#room.rows) this.#stream?.resize(cols, rows);
      this.#room = { cols, rows };
    }
    const { cols, rows } = this.#given ?? this.#room;
    terminal.resize(cols, rows);
    this.#panes.forget();
    if (this.#given) shrinkToFit(terminal, this.#fitter, fontSize);
  }
}
