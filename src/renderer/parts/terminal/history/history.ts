import type { Terminal } from "@xterm/xterm";
import PQueue from "p-queue";
import { LIMITS } from "../../../../protocol/limits.ts";
import { attempt, type Reply, unwrap } from "../../../../protocol/reply.ts";
import type { ShownPane } from "../../../../protocol/terminals.ts";
import { reportOnFailure } from "../../../ui/Message.tsx";
import type { Panes } from "../panes.ts";
import type { Surface } from "../surface.ts";
import { type Anchor, anchorOf, type Point, resumeDrag } from "../xterm-internals.ts";
import { HistoryScreen, type Place } from "./history-screen.ts";
import { HistoryText, type Marking } from "./history-text.ts";

/** The first read is short, so that it comes quickly over a slow link. */
const READ = { firstLines: 300, growth: 8, allLines: Number.MAX_SAFE_INTEGER };
/** More lines are fetched before the scrolling reaches the last that are there. */
const MARGIN_ROWS = 100;

type Reading = { text: HistoryText; lines: number; isAll: boolean };
type Look = {
  pane: ShownPane;
  screen: HistoryScreen | null;
  reading: Reading | null;
  marking: Marking | null;
};

/**
 * A person's look into a pane's history. tmux's own way, copy mode, stops the pane's screen for every client, and
 * swallows keys. So the text is fetched and shown over the pane, which goes on beneath it.
 */
export class History {
  readonly #live: Surface;
  readonly #panes: Panes;
  readonly #onChange: (isOpen: boolean) => void;
  #look: Look | null = null;
  #steps: Promise<unknown> = Promise.resolve();
  /** One at a time, or one that finds nothing would close the history under the next. */
  readonly #finds = new PQueue({ concurrency: 1 });
  #closings = 0;
  #rowsToScroll = 0;
  #isStale = false;
  #dragAt: Point | null = null;

  constructor(live: Surface, panes: Panes, onChange: (isOpen: boolean) => void) {
    this.#live = live;
    this.#panes = panes;
    this.#onChange = onChange;
    live.terminal.onWriteParsed(() => {
      this.#isStale = true;
    });
    live.terminal.onResize(() => this.close());
    live.signal.addEventListener("abort", () => this.close());
  }

  /** The xterm that shows it, while it is open. */
  get terminal(): Terminal | null {
    return this.#look?.screen?.terminal ?? null;
  }

  contains(target: EventTarget | null): boolean {
    return target instanceof Node && (this.#look?.screen?.element.contains(target) ?? false);
  }

  open(pane: ShownPane): void {
    if (!this.#look) this.#settleSoon(this.#lookAt(pane));
  }

  /** Up is negative. Going up opens it on `pane`, and coming to the end closes it. */
  scroll(rows: number, pane?: ShownPane): void {
    const look = this.#look ?? (pane && rows < 0 && pane.historyLines > 0 ? this.#lookAt(pane) : null);
    if (!look) return;
    // What is left of a row from the other direction would hold this back.
    this.#rowsToScroll =
      rows + (rows * this.#rowsToScroll < 0 ? Math.trunc(this.#rowsToScroll) : this.#rowsToScroll);
    this.#settleSoon(look);
  }

  /** A program that has the whole screen has pages of its own. */
  turnPage(by: -1 | 1): void {
    this.#panes.use((shown) => {
      const pane = this.#look?.pane ?? shown.find(({ isActive }) => isActive);
      if (pane?.isFullScreen && !this.#look) this.#live.terminal.input(`\x1b[${by < 0 ? 5 : 6}~`);
      else if (pane) this.scroll(by * Math.max(1, pane.height - 1), pane);
    });
  }

  /** Where the pointer is while it selects, and null once it has stopped. */
  drag(at: Point | null): void {
    this.#dragAt = at;
    if (!at && this.#look && !this.#look.marking) this.#settleSoon(this.#look);
  }

  /** Shows the nth match from the end, or the oldest, and counts them, in the first pane that has any. Null if it was closed meanwhile. */
  find(text: string, nth: number): Promise<Reply<{ count: number }> | null> {
    const closings = this.#closings;
    return this.#finds.add(async () => {
      const shown = await new Promise<ShownPane[]>((resolve) => this.#panes.use(resolve));
      const isFirst = ({ id, isActive }: ShownPane) => (this.#look ? id === this.#look.pane.id : isActive);
      let found: Reply<{ count: number }> | null = { ok: false, reason: "Its history could not be read." };
      for (const pane of shown.toSorted((one, other) => Number(isFirst(other)) - Number(isFirst(one)))) {
        if (closings !== this.#closings) return null;
        found = await this.#findIn(this.#look ?? this.#lookAt(pane), text, nth);
        if (!found?.ok || found.count > 0) break;
      }
      return found;
    });
  }

  #findIn(look: Look, text: string, nth: number) {
    return this.#step(look, async () => {
      // While someone steps through the matches, new output must not number them afresh.
      const isKept = look.reading?.isAll && !(this.#isStale && nth === 1);
      const reading = isKept && look.reading ? look.reading : await this.#read(look, READ.allLines);
      const matches = reading.text.matches(text);
      const match = matches[nth - 1] ?? matches.at(-1);
      look.marking = match ? { text, shown: match } : null;
      if (match) await this.#show(look, reading, null);
      else if (this.#look === look) this.#leave();
      return { count: matches.length };
    });
  }

  /** It also calls off the finds that wait. */
  close(): void {
    this.#closings++;
    this.#leave();
  }

  #leave(): void {
    const screen = this.#look?.screen;
    [this.#look, this.#rowsToScroll] = [null, 0];
    if (!screen) return;
    if (screen.element.contains(document.activeElement)) this.#live.terminal.focus();
    screen.dispose();
    this.#onChange(false);
  }

  #lookAt(pane: ShownPane): Look {
    this.#look = { pane, screen: null, reading: null, marking: null };
    this.#steps = Promise.resolve();
    return this.#look;
  }

  /** One after another. Null if that look was closed before its turn. */
  #step<Value extends object>(look: Look, step: () => Promise<Value>): Promise<Reply<Value> | null> {
    const done = this.#steps.then(() => (this.#look === look ? attempt(step) : null));
    this.#steps = done;
    return done;
  }

  #settleSoon(look: Look): void {
    void this.#step(look, () => this.#settle(look).then(() => ({}))).then((reply) => {
      if (!reply || reply.ok || this.#look !== look) return;
      this.close();
      this.#live.scope.toasts.show(reportOnFailure("Could not read the terminal's history", reply));
    });
  }

  /** Scrolls as far as was asked, with whatever reading and drawing that takes. */
  async #settle(look: Look): Promise<void> {
    if (!look.screen) {
      const first = await this.#read(look, READ.firstLines);
      await this.#show(look, first, { line: first.text.length, row: 0 });
    }
    while (this.#look === look && look.screen && look.reading) {
      const { screen, reading } = look;
      const rows = Math.trunc(this.#rowsToScroll);
      const beyond = screen.scroll(rows);
      this.#rowsToScroll += beyond - rows;
      const [{ above, below }, { from, to }] = [screen.room, screen.held];
      const isAtEnd = below === 0 && to === reading.text.length;
      const mayGoOn = to < reading.text.length && !this.#dragAt;
      if ((above < MARGIN_ROWS && from > 0) || (below < MARGIN_ROWS && mayGoOn))
        await this.#show(look, reading, screen.top);
      else if (above < MARGIN_ROWS && !reading.isAll)
        await this.#readAgain(look, reading.lines * READ.growth);
      else if (isAtEnd && rows > 0 && this.#isStale && !this.#dragAt) {
        this.#rowsToScroll = 0;
        await this.#readAgain(look, reading.lines + READ.firstLines);
      } else {
        this.#rowsToScroll -= beyond;
        // Less than a row may still be the beginning of a scroll up, and a match may lie on the last screen.
        const isLeaving = rows !== 0 || (!look.marking && this.#rowsToScroll >= 0);
        if (isAtEnd && isLeaving && !this.#dragAt) this.close();
        return;
      }
    }
  }

  async #read({ pane }: Look, lines: number): Promise<Reading> {
    const { scope, nodeId } = this.#live;
    this.#isStale = false;
    const length = scope.supervisor.relay ? LIMITS.relayedHistoryLength : undefined;
    const wanted = Math.min(lines, READ.allLines);
    const { text, isAll } = unwrap(
      await scope.call("node.history", { nodeId, paneId: pane.id, lines: wanted, length }),
    );
    return { text: new HistoryText(text), lines: wanted, isAll };
  }

  /** It stays at the same text. */
  async #readAgain(look: Look, lines: number): Promise<void> {
    const next = await this.#read(look, lines);
    const { screen, reading, marking } = look;
    if (!screen || !reading || this.#look !== look) return;
    const found = next.text.shiftFrom(reading.text, screen.top.line);
    if (found === null && !next.isAll) return this.#readAgain(look, lines * READ.growth);
    // What tmux has dropped since was the oldest.
    const shift = found ?? -screen.top.line;
    look.marking = marking && { ...marking, shown: { ...marking.shown, line: marking.shown.line + shift } };
    await this.#show(look, next, { ...screen.top, line: screen.top.line + shift }, screen.held.to + shift);
  }

  /** `end` is where the lines that it holds end in this reading, which a drag's anchor counts from. */
  async #show(look: Look, reading: Reading, place: Place | null, end = look.screen?.held.to): Promise<void> {
    if (this.#look !== look) return;
    const anchor = this.#dragAt && this.#takeAnchor(look);
    look.screen ??= this.#newScreen(look);
    look.reading = reading;
    await look.screen.show(reading.text, place, look.marking, anchor ? end : undefined);
    if (anchor && this.#dragAt && this.#look === look) resumeDrag(look.screen.terminal, anchor, this.#dragAt);
  }

  #takeAnchor({ screen, pane }: Look): Anchor | null {
    if (screen) return anchorOf(screen.terminal);
    const { terminal } = this.#live;
    const anchor = anchorOf(terminal);
    terminal.clearSelection();
    const rowsBelow = terminal.rows - pane.top - pane.height;
    return anchor && { x: Math.max(0, anchor.x - pane.left), rowsFromEnd: anchor.rowsFromEnd - rowsBelow };
  }

  #newScreen(look: Look): HistoryScreen {
    const screen = new HistoryScreen(this.#live, look.pane, (by) => this.turnPage(by));
    screen.terminal.onData((data) => this.#live.terminal.input(data));
    // A drag past its edge scrolls it too.
    screen.terminal.onScroll(() => this.#dragAt && this.#settleSoon(look));
    this.#onChange(true);
    return screen;
  }
}
