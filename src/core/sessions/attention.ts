import type { RunId, SessionRef } from "../../protocol/names.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import { STARTING_MS } from "../agents/screen-watch.ts";
import type { Store } from "../store/store.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import type { Alert, TmuxSession } from "../tmux/session.ts";
import type { Activity, Clients } from "./activity.ts";
import { hasAgent } from "./followed-panes.ts";
import type { MachineHandle } from "./handle.ts";
import { speakerOf } from "./transcripts.ts";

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

type Parts = Pick<Store, "layout" | "marks" | "isWritable"> & {
  terminals: Viewers;
  activity: Activity;
  clock: Clock;
  report(task: string, error: unknown): void;
};

type Unread = SessionStatus["unread"];

/** A program that keeps notifying is passed on only so often. */
const BETWEEN_ALERTS_MS = 10_000;

/** Who is looking at each session, and what they have missed. It feeds the idle clocks. */
export class Attention {
  readonly changed = new Announcer();
  readonly marked = new Announcer<NonNullable<Unread> & { ref: SessionRef }>();
  readonly #parts: Parts;
  /** Of sessions that have no node. A node's mark is stored. */
  readonly #unread = new Map<RunId, Unread>();
  /** By window: the nodes that can be read in it while it has the focus. */
  readonly #seen = new Map<object, string[]>();

  constructor(parts: Parts) {
    const { terminals, activity } = parts;
    this.#parts = parts;
    terminals.typed.listen(({ run, data }) => activity.seeTyped(run, data));
    terminals.resized.listen((run) => activity.seeOwnResize(run));
    terminals.shownChanged.listen((run) => {
      activity.attend(run);
      this.changed.announce();
    });
  }

  follow(handle: MachineHandle): void {
    const { machine, observer, tracker, jobs } = handle;
    const { terminals, activity } = this.#parts;
    const refOf = ({ socket, name, run }: TmuxSession) => ({ machine: machine.id, socket, name, run });
    terminals.acted.listen((ref) => {
      if (ref.machine === machine.id)
        activity.seeOwnInput(
          observer.sessionOf(ref),
          ref.run,
          tracker.agentOf(ref.run)?.listensSince ?? null,
        );
    });
    observer.listed.listen(() => {
      for (const session of observer.sessions) {
        activity.seeListed(session, this.#clientsOf(session));
        if (this.isWatched(session)) activity.attend(session.run);
        if (this.#isVisited(session)) this.#set(refOf(session), null);
        if (session.alert) this.#hear(handle, refOf(session), session, session.alert);
      }
    });
    tracker.applied.listen(({ account }) => {
      for (const [run, group] of account.ok ? account.groups : [])
        if (group.origin.live) activity.seeJob(run, jobs.in(group) !== null);
    });
    tracker.turned.listen(({ session, from, to, wasMissed }) => {
      if (to === "unknown") return;
      if (from !== "unknown" || to === "working")
        activity.seeTurn(session.run, from, to, tracker.agentOf(session.run)?.promptedAt != null);
      // The keys that began it are told from those of a later draft by a listing in between.
      if (activity.awaitsListing(session.run)) void observer.list();
      if (to === "needs-you") this.mark(refOf(session), session, "needs-you");
      // When a missed turn began is not known, so a mark that stands may be its own, made by its prompt's delivery.
      if (from === "working" && to === "idle")
        this.markFinished(handle, refOf(session), wasMissed ? Number.NEGATIVE_INFINITY : undefined);
    });
    const forgetQuestion = (session: TmuxSession) => {
      const mayAsk = tracker
        .agentsOf(session.run)
        .some(({ turn }) => turn === "needs-you" || turn === "unknown");
      if (!mayAsk && this.unread(refOf(session))?.kind === "needs-you") this.#set(refOf(session), null);
    };
    tracker.changed.listen(forgetQuestion);
    tracker.vacated.listen(forgetQuestion);
  }

  /** In doubt it is watched, which spares it. */
  isWatched(session: TmuxSession): boolean {
    return this.#parts.terminals.isShown(session.run) || this.#hasOtherClients(session);
  }

  unread(ref: SessionRef): Unread {
    const node = this.#parts.layout.nodeOf(ref);
    return (node && this.#parts.marks.of(node.id).unread) ?? this.#unread.get(ref.run) ?? null;
  }

  /** Unless somebody sees it now, or it has that mark from `since` or later. */
  mark(
    ref: SessionRef,
    listed: TmuxSession | null,
    kind: NonNullable<Unread>["kind"],
    since = Number.POSITIVE_INFINITY,
    text: string | null = null,
  ): void {
    const [before, node] = [this.unread(ref), this.#parts.layout.nodeOf(ref)];
    if (before?.kind === kind && before.at >= since) return;
    const isSeen =
      [...this.#seen.values()].some((ids) => node && ids.includes(node.id)) ||
      (listed && this.#isVisited(listed));
    const unread = isSeen ? null : { kind, at: this.#parts.clock.now(), ...(text && { text }) };
    this.#set(ref, unread);
    if (unread) this.marked.announce({ ref, ...unread });
  }

  markRead(ref: SessionRef, at: number): void {
    if (this.unread(ref)?.at === at) this.#set(ref, null);
  }

  /** For an agent that has gone from working to idle. If it may only have been starting, its transcript has to tell of a turn. */
  markFinished({ observer, tracker, transcripts }: MachineHandle, ref: SessionRef, since?: number): void {
    const mark = () => this.mark(ref, observer.sessionOf(ref), "finished", since);
    const located = tracker.panesOf(ref.run).find(hasAgent);
    const startedAt = located?.running.found.row.startedAt ?? 0;
    const { agent, conversation } = located?.running ?? {};
    if (
      !located ||
      !conversation ||
      !agent?.integration?.worksAtStart ||
      Date.now() - startedAt > STARTING_MS
    )
      return void mark();
    transcripts
      .read(speakerOf(located))
      .then((entries) => entries && (entries.at(-1)?.at ?? startedAt) >= startedAt && mark())
      .catch((error) => this.#parts.report("telling a turn from a start", error));
  }

  /** Says which nodes a person can see in that window now. */
  see(window: object, nodeIds: string[]): void {
    if (nodeIds.length === 0) return void this.#seen.delete(window);
    this.#seen.set(window, nodeIds);
    for (const { id, session } of this.#parts.layout.nodes())
      if (nodeIds.includes(id)) this.#set(session, null);
  }

  /** An agent whose turns are followed rings for what those tell better. */
  #hear({ tracker }: MachineHandle, ref: SessionRef, listed: TmuxSession, { id, text }: Alert): void {
    const { layout, marks, isWritable, clock, report } = this.#parts;
    const node = isWritable && layout.nodeOf(ref);
    if (!node || marks.of(node.id).alertId === id) return;
    try {
      marks.set(node.id, { alertId: id });
    } catch (error) {
      report("storing an alert", error);
    }
    const standing = this.unread(ref);
    const isFollowed =
      listed.panes.length === 1 && tracker.agentsOf(ref.run).some(({ turn }) => turn !== "unknown");
    const isNews = !standing || (standing.kind === "alert" && text !== null && text !== standing.text);
    if (isNews && !isFollowed)
      this.mark(ref, listed, "alert", standing?.text ? clock.now() - BETWEEN_ALERTS_MS : undefined, text);
  }

  #set(ref: SessionRef, unread: Unread): void {
    const { layout, marks, isWritable, report } = this.#parts;
    if (this.unread(ref) === unread) return;
    const node = isWritable && layout.nodeOf(ref);
    if (unread && !node) this.#unread.set(ref.run, unread);
    else this.#unread.delete(ref.run);
    try {
      if (node) marks.set(node.id, { unread });
    } catch (error) {
      report("storing an unread mark", error);
    }
    this.changed.announce();
  }

  /** Another tmux client shows it. In doubt none does, or a turn that ends as the user looks away would go unmarked. */
  #isVisited({ clients, run }: TmuxSession): boolean {
    return clients > 0 && clients > this.#parts.terminals.mostClientsListed(run);
  }

  #clientsOf(session: TmuxSession): Clients {
    const { clients, run } = session;
    const { terminals } = this.#parts;
    if (terminals.isComingOrGoing(run) && clients <= terminals.mostClientsListed(run)) return "unsettled";
    return this.#hasOtherClients(session) ? "others" : "ours";
  }

  #hasOtherClients({ clients, run }: TmuxSession): boolean {
    return clients > this.#parts.terminals.clientCount(run);
  }
}
