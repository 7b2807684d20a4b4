import { groupBy } from "../../protocol/collections.ts";
import type { RunId } from "../../protocol/names.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { isOursToShow, type Listings, listedSessions, type Pane, type TmuxSession } from "../tmux/session.ts";
import { isSameSession } from "../tmux/session-key.ts";
import type { Located } from "./inquiry.ts";
import { PaneEvidence } from "./pane-evidence.ts";

export type FollowedPane = {
  session: TmuxSession;
  pane: Pane;
  running: RunningAgent | null;
  /** The process that has the terminal which is typed into, as of the last table. */
  shell: ProcessRow | null;
  /** That table showed a shell at its prompt, with nothing still to be started. */
  isVacant: boolean;
};

export type Followed = FollowedPane & { evidence: PaneEvidence; wasLaunching?: boolean };

export const hasAgent = <Each extends FollowedPane>(followed: Each): followed is Each & Located =>
  followed.running !== null;
export const shellPidOf = ({ shell, pane }: FollowedPane) => shell?.pid ?? pane.pid;

/** What tmux may tell of a pane although no program has used its terminal. */
const newsOf = ({ session, pane }: FollowedPane) =>
  JSON.stringify([session.lastOutputAt, pane.title, pane.report]);

/** The live panes of one machine's sessions, each with what is known of it, from one listing to the next. */
export class FollowedPanes {
  readonly #mayPoll: boolean;
  #byPid = new Map<number, Followed>();
  #byRun = new Map<RunId, Followed[]>();

  constructor(mayPoll: boolean) {
    this.#mayPoll = mayPoll;
  }

  all(): Followed[] {
    return [...this.#byPid.values()];
  }

  /** The active one first. */
  of(run: RunId): Followed[] {
    return this.#byRun.get(run) ?? [];
  }

  /** A socket that did not answer changes nothing. Returns the panes that have changed or gone. */
  follow(listings: Listings, readsBegun: number): Followed[] {
    const before = this.all().map((followed) => ({ followed, news: newsOf(followed) }));
    const next = new Map([...this.#byPid].filter(([, { session }]) => !listings[session.socket].ok));
    for (const session of listedSessions(listings).filter(isOursToShow)) {
      for (const pane of session.panes) {
        if (next.has(pane.pid)) continue;
        const old = this.#byPid.get(pane.pid);
        // The table that came with this listing is recent enough for a pane that is new in it.
        const followed =
          old && isSameSession(old.session, session)
            ? old
            : {
                evidence: new PaneEvidence(this.#mayPoll),
                running: null,
                shell: null,
                isVacant: false,
              };
        next.set(pane.pid, Object.assign(followed, { session, pane }));
        followed.evidence.seeTitle(pane.title, readsBegun);
      }
    }
    this.#byPid = next;
    this.#byRun = groupBy(
      [...next.values()].sort((a, b) => Number(b.pane.active) - Number(a.pane.active)),
      ({ session }) => session.run,
    );
    return before.flatMap(({ followed, news }) =>
      next.get(followed.pane.pid) === followed && newsOf(followed) === news ? [] : followed,
    );
  }
}
