import type { StreamEnd } from "../../protocol/messages.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { Pty, TerminalSize } from "../machine/machine.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { classifyInput } from "./input.ts";
import { Pacer } from "./pacer.ts";

export type ViewerSink = { output(data: string): void; closed(why: StreamEnd): void };

const DROP_ABOVE = 256 * 1024;
const RESUME_BELOW = 16 * 1024;
/** Abandons whatever escape sequence the dropped bytes would have finished. */
const CANCEL = "\x18";

/** One client's view of one session, through an attach client of its own. */
export class Viewer {
  readonly ref: SessionRef;
  size: TerminalSize;
  /** Its window can be seen. */
  visible = false;
  readonly #sink: ViewerSink;
  readonly #tmux: Tmux;
  readonly #pacer = new Pacer((data) => this.#sink.output(data));
  #attached: { session: TmuxSession; pty: Pty } | null = null;
  #closed = false;
  #unacknowledged = 0;
  #dropping = false;
  #mayBeInCopyMode = true;
  #searching = false;
  /** Input that waits for the attach, or for tmux to leave copy mode. */
  #held: string[] | null = [];

  constructor(ref: SessionRef, size: TerminalSize, tmux: Tmux, sink: ViewerSink) {
    this.ref = ref;
    this.size = size;
    this.#tmux = tmux;
    this.#sink = sink;
  }

  get session(): TmuxSession | null {
    return this.#attached?.session ?? null;
  }

  get closed(): boolean {
    return this.#closed;
  }

  connect(session: TmuxSession, pty: Pty): void {
    this.#attached = { session, pty };
    if (this.#closed) pty.kill();
    else pty.resize(this.size);
    this.#release();
  }

  /** The pty is never paused, or the tmux server would grow instead. A viewer that is behind loses bytes. */
  output(data: string): void {
    if (this.#closed) return;
    if (this.#unacknowledged > DROP_ABOVE) this.#dropping = true;
    if (this.#dropping) return;
    this.#unacknowledged += data.length;
    this.#pacer.output(data);
  }

  acknowledge(length: number): void {
    this.#unacknowledged = Math.max(0, this.#unacknowledged - length);
    if (!this.#dropping || this.#unacknowledged >= RESUME_BELOW || !this.#attached) return;
    this.#dropping = false;
    this.output(CANCEL);
    this.#tmux.redraw(this.#attached.session).catch(() => {});
  }

  write(data: string): void {
    if (this.#held || !this.#attached) {
      this.#held?.push(data);
      return;
    }
    const { session, pty } = this.#attached;
    const { typed, mouse, blurred } = classifyInput(data);
    if (typed || mouse) {
      this.#searching = false;
      this.#pacer.noteInput();
    }
    if (typed && this.#mayBeInCopyMode) {
      this.#mayBeInCopyMode = false;
      this.#held = [data];
      const release = () => this.#release();
      this.#tmux.leaveCopyMode(session, "always").then(release, release);
      return;
    }
    // A selection freezes the screen, which must not stay so once the user has turned elsewhere.
    if (blurred && this.#mayBeInCopyMode && !this.#searching)
      this.#tmux.leaveCopyMode(session, "at-bottom").catch(() => {});
    if (mouse) this.#mayBeInCopyMode = true;
    pty.write(data);
  }

  /** Another viewer used the mouse, and copy mode belongs to the pane. */
  expectCopyMode(): void {
    this.#mayBeInCopyMode = true;
  }

  /** A search shows its match in copy mode, while the keyboard is in the find field. */
  expectSearch(): void {
    this.#mayBeInCopyMode = true;
    this.#searching = true;
  }

  resize(size: TerminalSize): void {
    this.size = size;
    this.#attached?.pty.resize(size);
  }

  /** Null when the client asked for it, and need not be told. */
  close(why: StreamEnd | null): void {
    if (this.#closed) return;
    this.#pacer.flush();
    this.#closed = true;
    this.#attached?.pty.kill();
    if (why) this.#sink.closed(why);
  }

  #release(): void {
    const held = this.#held ?? [];
    this.#held = null;
    for (const data of held) this.write(data);
  }
}
