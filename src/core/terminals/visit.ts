import type { Tmux } from "../machine/tmux/tmux.ts";
import { pollUntil } from "../support/clock.ts";
import { exactId, type TmuxCommand } from "../tmux/command.ts";
import type { TmuxSession, Typing } from "../tmux/session.ts";
import { noteTyping, noteVisit, typingOf } from "../tmux/visits.ts";

/** tmux drops a client a moment after it was killed. */
const DETACH_MS = 300;

/** Tells a supervisor, now or later, what a client that is none of its own has typed into a session of ours. */
export class Visit {
  readonly #tmux: Tmux;
  readonly #session: TmuxSession;
  #last: Typing | null = null;
  #noted: Promise<unknown> = Promise.resolve();

  constructor(tmux: Tmux, session: TmuxSession) {
    this.#tmux = tmux;
    this.#session = session;
  }

  typed(keys: string): void {
    const typing = typingOf(keys, this.#last === "backslash");
    if (typing && (typing !== this.#last || typing === "enter"))
      this.#note([noteTyping(this.#session, typing)]);
    this.#last = typing ?? this.#last;
  }

  /** Once its client has been closed. If a note is lost, tmux's own time of the last key counts, which spares. */
  async end(): Promise<void> {
    const session = this.#session;
    const clients = () =>
      this.#tmux.within(session, [["display-message", "-p", "-t", exactId(session), "#{session_attached}"]]);
    await pollUntil(async () => Number(await clients().catch(() => 0)) === 0, DETACH_MS);
    const draft = this.#last === "enter" ? null : this.#last;
    this.#note([...(draft ? [noteTyping(session, draft)] : []), ...noteVisit(session)]);
    await this.#noted;
  }

  #note(commands: TmuxCommand[]): void {
    if (this.#session.stamp)
      this.#noted = this.#noted.then(() => this.#tmux.within(this.#session, commands)).catch(() => {});
  }
}
