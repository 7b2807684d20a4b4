import { setTimeout as delay } from "node:timers/promises";
import type { Congestion, Pty, TerminalSize } from "../machine/machine.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { drawStill, isCalm, type StillPane } from "../tmux/still.ts";

const BETWEEN_MS = 200;
/** About what one screen takes to draw. A flood is several of those, or just one on a link that is far behind. */
const SCREEN = { least: 8 * 1024, perCell: 2 };
const FAR_BEHIND_MS = 1000;
/** A flood that is back so soon after it looked calm cannot be told from its screens. It is then tried ever more seldom. */
const RELAPSE = { withinMs: 10_000, longestRestMs: 60_000 };

type Attached = { session: TmuxSession; pty: Pty };

/**
 * sshd reads up to a megabyte ahead for each terminal, and only closing its channel drops that. So a terminal
 * that floods a slow link is paused, and shown as one still after another until it is calm.
 */
export class Stills {
  readonly #tmux: Tmux;
  readonly #size: () => TerminalSize;
  readonly #draw: (data: string) => void;
  #showing: { pty: Pty; stop: AbortController } | null = null;
  #calmAt = Number.NEGATIVE_INFINITY;
  #relapses = 0;

  constructor(tmux: Tmux, size: () => TerminalSize, draw: (data: string) => void) {
    this.#tmux = tmux;
    this.#size = size;
    this.#draw = draw;
  }

  get areShown(): boolean {
    return this.#showing !== null;
  }

  beginIfFlood({ session, pty }: Attached, { length, lateMs }: Congestion): void {
    const { cols, rows } = this.#size();
    const relapses = performance.now() - this.#calmAt < RELAPSE.withinMs ? this.#relapses + 1 : 0;
    const screen = Math.max(SCREEN.least, cols * rows * SCREEN.perCell);
    const allowed = screen * (lateMs > FAR_BEHIND_MS ? 1 : 4) * Math.min(2 ** relapses, 8);
    if (this.#showing || length < allowed) return;
    this.#relapses = relapses;
    const stop = new AbortController();
    this.#showing = { pty, stop };
    // If a still cannot be taken, attaching again tells why.
    void this.#untilCalm({ session, pty }, stop.signal)
      .catch(() => {})
      .then(() => {
        if (stop.signal.aborted) return;
        this.#calmAt = performance.now();
        this.end();
      });
  }

  end(): void {
    this.#showing?.stop.abort();
    this.#showing?.pty.resume?.();
    this.#showing = null;
  }

  async #untilCalm({ session, pty }: Attached, signal: AbortSignal): Promise<void> {
    // A still that waited behind the rest of the flood would be stale when it came.
    await pty.pause?.();
    const restUntil = performance.now() + Math.min(RELAPSE.longestRestMs, 2000 * (2 ** this.#relapses - 1));
    let before: StillPane[] = [];
    for (;;) {
      const panes = await this.#tmux.still(session, signal);
      signal.throwIfAborted();
      this.#draw(drawStill(panes, this.#size().rows));
      if (isCalm(before, panes) && performance.now() >= restUntil) return;
      before = panes;
      await delay(BETWEEN_MS, null, { signal });
    }
  }
}
