import type { Turn } from "../../protocol/agents.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { TmuxSession } from "../tmux/session.ts";
import type { Activity, Clients } from "./activity.ts";
import type { MachineHandle } from "./handle.ts";

/** What is known of the terminals that windows have open. */
export interface Viewers {
  readonly typed: Announcer<{ run: RunId; data: string }>;
  /** One of them is about to attach, or has sent anything at all. */
  readonly acted: Announcer<SessionRef>;
  readonly resized: Announcer<RunId>;
  readonly shownChanged: Announcer<RunId>;
  isShown(run: RunId): boolean;
  clientCount(run: RunId): number;
  mostClientsListed(run: RunId): number;
  isComingOrGoing(run: RunId): boolean;
}

/** Who is looking at each session, and what they have missed. It feeds the idle clocks. */
export class Attention {
  readonly changed = new Announcer();
  readonly #terminals: Viewers;
  readonly #activity: Activity;
  readonly #clock: Clock;
  readonly #unread = new Map<RunId, NonNullable<SessionStatus["unread"]>>();

  constructor(terminals: Viewers, activity: Activity, clock: Clock) {
    this.#terminals = terminals;
    this.#activity = activity;
    this.#clock = clock;
    terminals.typed.listen(({ run, data }) => activity.seeTyped(run, data));
    terminals.resized.listen((run) => activity.seeOwnResize(run));
    terminals.shownChanged.listen((run) => {
      activity.touch(run);
      if (terminals.isShown(run)) this.#unread.delete(run);
      this.changed.announce();
    });
  }

  follow({ machine, observer, tracker, jobs }: MachineHandle): void {
    this.#terminals.acted.listen((ref) => {
      if (ref.machine === machine.id)
        this.#activity.seeOwnInput(
          observer.sessionOf(ref),
          ref.run,
          tracker.agentOf(ref.run)?.listensSince ?? null,
        );
    });
    observer.listed.listen(() => {
      for (const session of observer.sessions) {
        this.#activity.seeListed(session, this.#clientsOf(session));
        if (this.isWatched(session)) this.#activity.touch(session.run);
        if (this.#isSurelyWatched(session)) this.#unread.delete(session.run);
      }
    });
    tracker.applied.listen(({ account }) => {
      for (const [run, group] of account.ok ? account.groups : [])
        if (group.origin.live) this.#activity.seeJob(run, jobs.in(group) !== null);
    });
    tracker.turned.listen(({ session, from, to }) => {
      if (to === "unknown") return;
      if (from !== "unknown" || to === "working")
        this.#activity.seeTurn(session.run, from, to, tracker.agentOf(session.run)?.promptedAt != null);
      // The keys that began it are told from those of a later draft by a listing in between.
      if (this.#activity.awaitsListing(session.run)) void observer.list();
      this.#turned(session, from, to);
    });
    tracker.changed.listen(({ run }) => {
      if (!tracker.agentOf(run) && this.#unread.get(run)?.kind === "needs-you") this.#unread.delete(run);
    });
  }

  /** In doubt it is watched, which spares it. */
  isWatched(session: TmuxSession): boolean {
    return this.#terminals.isShown(session.run) || this.#hasOtherClients(session);
  }

  unread(run: RunId): SessionStatus["unread"] {
    return this.#unread.get(run) ?? null;
  }

  /** In doubt nobody saw it, or a turn that ends as the user looks away would go unmarked. */
  #isSurelyWatched({ clients, run }: TmuxSession): boolean {
    return this.#terminals.isShown(run) || (clients > 0 && clients > this.#terminals.mostClientsListed(run));
  }

  #clientsOf(session: TmuxSession): Clients {
    const { clients, run } = session;
    if (this.#terminals.isComingOrGoing(run) && clients <= this.#terminals.mostClientsListed(run))
      return "unsettled";
    return this.#hasOtherClients(session) ? "others" : "ours";
  }

  #hasOtherClients({ clients, run }: TmuxSession): boolean {
    return clients > this.#terminals.clientCount(run);
  }

  #turned(session: TmuxSession, from: Turn, to: Turn): void {
    const kind = to === "needs-you" ? "needs-you" : from === "working" && to === "idle" ? "finished" : null;
    if (kind && !this.#isSurelyWatched(session))
      this.#unread.set(session.run, { kind, at: this.#clock.now() });
    else if (from !== "unknown") this.#unread.delete(session.run);
    this.changed.announce();
  }
}
