import { dequal } from "dequal";
import { classifyInput, isDeviceReply } from "../../protocol/input.ts";
import type { StreamEnd } from "../../protocol/messages.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { EmojiJoining } from "../../protocol/terminals.ts";
import type { Pty, PtyListener, TerminalSize } from "../machine/machine.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import { exactId } from "../tmux/command.ts";
import { withoutSchemePaint } from "../tmux/scheme.ts";
import type { TmuxSession } from "../tmux/session.ts";
import { Backlog } from "./backlog.ts";
import { Detour, keyWords } from "./detour.ts";
import { InputQueue } from "./input-queue.ts";
import { Pacer } from "./pacer.ts";
import { Stills } from "./stills.ts";

export type ViewerSink = {
  output(data: string): void;
  gap(): void;
  closed(why: StreamEnd): void;
  sized?(size: TerminalSize | null): void;
  emoji?(joining: EmojiJoining): void;
};

export type View = Omit<InputOf<"window.attach">, "stream" | "nodeId">;

/** How long a view that has closed goes on delivering. The longest paste takes this long at 14 kbit/s. */
const LEAVE_PATIENCE_MS = 300_000;
/** Abandons whatever escape sequence the dropped bytes would have finished. */
const CANCEL = "\x18";

/** tmux notes each key that it reads, to the second. It would have read any that waited before it answered. */
async function isQuiet(tmux: Tmux, session: TmuxSession): Promise<boolean> {
  const ask = ["display-message", "-p", "-t", exactId(session), "%s #{session_activity}"];
  const [now, lastKey] = (await tmux.within(session, [ask])).split(" ");
  return Number(now) - Number(lastKey) >= 2;
}

/** One client's view of one session, through an attach client of its own. */
export class Viewer {
  readonly ref: SessionRef;
  /** The size that fits its view. */
  room: TerminalSize;
  /** It takes the size whenever it comes into view. */
  readonly leads: boolean;
  /** Its window can be seen. */
  visible = false;
  readonly input = new InputQueue(() => {
    this.#gaps++;
    this.#sink.gap();
  });
  /** Set once its view has closed. It tells whether all that was left to deliver then has arrived. */
  leaving: Promise<boolean> | null = null;
  readonly #sink: ViewerSink;
  readonly #tmux: Tmux;
  readonly #pacer = new Pacer((data) => this.#sink.output(data));
  #attached: { session: TmuxSession; pty: Pty } | null = null;
  #closed = false;
  readonly #backlog = new Backlog();
  readonly #stills: Stills;
  readonly #detour: Detour;
  #mayBeInCopyMode = true;
  readonly #adapts: boolean;
  #followed: TerminalSize | null = null;
  #hasDrawn = false;
  #gaps = 0;

  constructor(
    ref: SessionRef,
    { cols, rows, adapts = false, leads = false }: View,
    tmux: Tmux,
    sink: ViewerSink,
  ) {
    this.ref = ref;
    this.room = { cols, rows };
    this.#adapts = adapts;
    this.leads = leads;
    this.#tmux = tmux;
    this.#sink = sink;
    this.#detour = new Detour(tmux);
    this.#stills = new Stills(
      tmux,
      () => this.size,
      (data) => this.#output(data),
    );
  }

  get size(): TerminalSize {
    return this.#followed ?? this.room;
  }

  get session(): TmuxSession | null {
    return this.#attached?.session ?? null;
  }

  /** tmux has drawn it, and it has not been closed since. */
  get isAttached(): boolean {
    return this.#hasDrawn && this.#attached !== null && !this.#closed && !this.#stills.areShown;
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** For its attach client. */
  listener(exit: PtyListener["exit"]): PtyListener {
    const unpainted = withoutSchemePaint();
    return {
      data: (data) => {
        this.#output(unpainted(data));
        if (this.#hasDrawn) return;
        this.#hasDrawn = true;
        this.#startInput();
      },
      interrupted: () => this.input.interrupt(),
      congested: (congestion) => {
        if (this.#attached && !this.input.hasKeysUnderWay)
          this.#stills.beginIfFlood(this.#attached, congestion);
      },
      exit: (cleanly) => {
        this.#stills.end();
        this.input.close();
        exit(cleanly);
      },
    };
  }

  connect(session: TmuxSession, pty: Pty): void {
    this.#attached = { session, pty };
    if (this.#closed) pty.kill();
    else pty.resize(this.size);
    this.#startInput();
  }

  acknowledge(length: number): void {
    if (!this.#backlog.acknowledge(length) || !this.#attached) return;
    this.#output(CANCEL);
    this.#tmux.redraw(this.#attached.session).catch(() => {});
  }

  write(data: string): Promise<void> {
    const { typed, wheel } = classifyInput(data);
    if (typed ? !keyWords(data) : wheel) this.#stills.end();
    // Clicks and the terminal's own replies are for a client that has gone.
    const isForNobody = isDeviceReply(data) || (!typed && this.#stills.areShown);
    return isForNobody ? Promise.resolve() : this.input.write(data, typed);
  }

  /** Another viewer used the mouse, and copy mode belongs to the pane. */
  expectCopyMode(): void {
    this.#mayBeInCopyMode = true;
  }

  resize(room: TerminalSize): void {
    this.room = room;
    this.#attached?.pty.resize(this.size);
  }

  /** Takes the size that another has given the window, if it can. tmux would cut it off, or fill the rest with dots. */
  follow(size: TerminalSize | null): void {
    if (!this.#adapts || dequal(size, this.#followed)) return;
    this.#followed = size;
    this.#sink.sized?.(size);
    this.#attached?.pty.resize(this.size);
  }

  async resizeWindow(): Promise<void> {
    if (this.session) await this.#tmux.resize(this.session, this.room);
  }

  /** Shows nothing more. Null if nothing that was typed is left to deliver, so that it can be closed at once. */
  leave(): Promise<boolean> | null {
    this.#pacer.flush();
    const delivery = this.input.delivery();
    if (!delivery) return null;
    const gapsBefore = this.#gaps;
    const giveUp = setTimeout(() => this.input.close(), LEAVE_PATIENCE_MS);
    this.leaving = delivery.then(() => {
      clearTimeout(giveUp);
      return this.#gaps === gapsBefore;
    });
    return this.leaving;
  }

  /** Null when the client asked for it, and need not be told. */
  close(why: StreamEnd | null): void {
    if (this.#closed) return;
    this.#pacer.flush();
    this.#closed = true;
    this.input.close();
    this.#attached?.pty.kill();
    if (why) this.#sink.closed(why);
  }

  /** The pty is never paused, or the tmux server would grow instead. A viewer that is behind loses bytes. */
  #output(data: string): void {
    if (!this.#closed && !this.leaving && this.#backlog.admit(data.length)) this.#pacer.output(data);
  }

  /** Until tmux draws, its terminal is not raw, and would cut a long line short. */
  #startInput(): void {
    if (!this.#attached || !this.#hasDrawn) return;
    const { session, pty } = this.#attached;
    this.input.connect({
      write: (data) => {
        const words = this.#stills.areShown && keyWords(data);
        return words ? this.#detour.press(session, words) : this.#detour.after(() => pty.write(data));
      },
      prepare: (data) => this.#prepare(session, data),
      isQuiet: () => isQuiet(this.#tmux, session),
    });
  }

  #prepare(session: TmuxSession, data: string): Promise<unknown> | null {
    const { typed, mouse, blurred } = classifyInput(data);
    if (typed || mouse) {
      this.#pacer.noteInput();
      this.#backlog.noteInput();
    }
    if (typed && this.#mayBeInCopyMode && !this.#stills.areShown) {
      this.#mayBeInCopyMode = false;
      return this.#tmux.leaveCopyMode(session, "always");
    }
    // A selection in copy mode freezes the screen, which must not stay so once the user has turned elsewhere.
    if (blurred && this.#mayBeInCopyMode) this.#tmux.leaveCopyMode(session, "at-bottom").catch(() => {});
    if (mouse) this.#mayBeInCopyMode = true;
    return null;
  }
}
