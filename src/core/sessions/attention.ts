import type { Turn } from "../../protocol/agents.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import { listedSessions, type TmuxSession } from "../machine/snapshot.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { Terminals } from "../terminals/terminals.ts";
import type { Activity } from "./activity.ts";
import type { MachineHandle } from "./machines.ts";

/** Who is looking at each session, and what they have missed. */
export class Attention {
  readonly changed = new Announcer();
  readonly #terminals: Terminals;
  readonly #activity: Activity;
  readonly #clock: Clock;
  readonly #unread = new Map<string, NonNullable<SessionStatus["unread"]>>();

  constructor(terminals: Terminals, activity: Activity, clock: Clock) {
    this.#terminals = terminals;
    this.#activity = activity;
    this.#clock = clock;
    terminals.typed.listen(({ life, data }) => activity.seeTyped(life, data));
    terminals.resized.listen((life) => activity.seeOwnResize(life));
    terminals.shownChanged.listen((life) => {
      activity.touch(life);
      if (terminals.isShown(life)) this.#unread.delete(life);
      this.changed.announce();
    });
  }

  follow({ observer, tracker }: MachineHandle): void {
    observer.listed.listen(() => {
      for (const session of observer.listings ? listedSessions(observer.listings) : []) {
        this.#activity.seeListed(session, this.#hasOtherClients(session));
        if (this.isWatched(session)) this.#activity.touch(session.life);
        if (this.#isSurelyWatched(session)) this.#unread.delete(session.life);
      }
    });
    tracker.turned.listen(({ session, from, to }) => this.#turned(session, from, to));
    tracker.changed.listen(({ life }) => {
      if (!tracker.agentOf(life) && this.#unread.get(life)?.kind === "needs-you") this.#unread.delete(life);
    });
  }

  /** In doubt it is watched, which spares it. */
  isWatched(session: TmuxSession): boolean {
    return this.#terminals.isShown(session.life) || this.#hasOtherClients(session);
  }

  unread(life: string): SessionStatus["unread"] {
    return this.#unread.get(life) ?? null;
  }

  /** In doubt nobody saw it, or a turn that ends as the user looks away would go unmarked. */
  #isSurelyWatched({ clients, life }: TmuxSession): boolean {
    return (
      this.#terminals.isShown(life) || (clients > 0 && clients > this.#terminals.mostClientsListed(life))
    );
  }

  #hasOtherClients({ clients, life }: TmuxSession): boolean {
    return clients > this.#terminals.clientCount(life);
  }

  #turned(session: TmuxSession, from: Turn, to: Turn): void {
    if (to === "unknown") return;
    if (from !== "unknown" || to === "working") this.#activity.seeTurn(session.life, from, to);
    const kind = to === "needs-you" ? "needs-you" : from === "working" && to === "idle" ? "finished" : null;
    if (kind && !this.#isSurelyWatched(session))
      this.#unread.set(session.life, { kind, at: this.#clock.now() });
    else if (from !== "unknown") this.#unread.delete(session.life);
    this.changed.announce();
  }
}
