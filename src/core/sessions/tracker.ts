import PQueue from "p-queue";
import type { Turn } from "../../protocol/agents.ts";
import { groupBy } from "../../protocol/collections.ts";
import { identityKey } from "../../protocol/identity.ts";
import type { RunId } from "../../protocol/names.ts";
import { isPlainShell } from "../accounting/programs.ts";
import { shellOf } from "../accounting/terminal-shell.ts";
import { type Found, findFrontAgent } from "../agents/recognise.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { STARTING_MS } from "../agents/screen-watch.ts";
import type { Machine, QuickLook } from "../machine/machine.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import type { Tmux } from "../machine/tmux/tmux.ts";
import { CHEAP, type Observation, type Observer } from "../sessions/observer.ts";
import { Announcer } from "../support/announcer.ts";
import type { Clock } from "../support/clock.ts";
import { isOursToShow, type Listings, listedSessions, type Pane, type TmuxSession } from "../tmux/session.ts";
import { isSameSession } from "../tmux/session-key.ts";
import { Inquiry, type InquiryContext, type Located } from "./inquiry.ts";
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

type Followed = FollowedPane & { evidence: PaneEvidence; wasLaunching?: boolean };

export type TrackerContext = InquiryContext & { clock: Clock };

const hasAgent = <Each extends FollowedPane>(followed: Each): followed is Each & Located =>
  followed.running !== null;
const shellPidOf = ({ shell, pane }: FollowedPane) => shell?.pid ?? pane.pid;

/** How often tmux is asked where it cannot tell us that a title or a screen has changed. */
const TITLE_POLL_MS = 2000;
const CHECKS_AT_ONCE = 4;

/** The only writer of presence and turns on one machine. */
export class AgentTracker {
  /** A session's presence, turn or conversation changed. */
  readonly changed = new Announcer<TmuxSession>();
  readonly turned = new Announcer<{ session: TmuxSession; from: Turn; to: Turn }>();
  /** A table showed a shell at its prompt in one of its panes, and no agent there. */
  readonly vacated = new Announcer<TmuxSession>();

  /** A table has been taken in. */
  readonly applied = new Announcer<Observation>();

  readonly #machine: Machine;
  readonly #observer: Observer;
  readonly #context: TrackerContext;
  readonly #inquiry: Inquiry;
  #byPid = new Map<number, Followed>();
  #byRun = new Map<RunId, Followed[]>();
  #applied: Promise<unknown> = Promise.resolve();
  #ownRead: Promise<unknown> | null = null;
  /** The latest table was too old to speak for some pane that has no known agent. */
  #passedOver = false;
  #listedAt = 0;
  #looksBegun = 0;
  /** From the look that began last, so that a slow one never puts back an older turn. */
  #files: { order: number; texts: QuickLook["files"] } = { order: 0, texts: new Map() };

  constructor(machine: Machine, tmux: Tmux, observer: Observer, context: TrackerContext) {
    this.#inquiry = new Inquiry(machine, tmux, context);
    this.#machine = machine;
    this.#observer = observer;
    this.#context = context;
    observer.listed.listen(() => observer.listings && this.#follow(observer.listings));
    observer.observed.listen((observation) => {
      // An agent that could not be looked into now is found again by the next table.
      this.#applied = this.#applied.then(() => this.#apply(observation)).catch(() => {});
    });
  }

  /** The agent of a session: that of its active pane, or else of any. */
  agentOf(run: RunId): RunningAgent | null {
    return this.agentsOf(run)[0] ?? null;
  }

  agentsOf(run: RunId): RunningAgent[] {
    return (this.#byRun.get(run) ?? []).flatMap(({ running }) => running ?? []);
  }

  /** Its live panes, the active one first. */
  panesOf(run: RunId): FollowedPane[] {
    return this.#byRun.get(run) ?? [];
  }

  /** Resolves when every table read so far has been taken in. */
  async caughtUp(): Promise<void> {
    await this.#ownRead;
    await this.#replacePassedOver();
  }

  /** Reads every turn afresh. */
  async refresh(): Promise<void> {
    await this.#replacePassedOver();
    await this.refreshKnown();
  }

  /** As `refresh`, but it never reads a table to find more agents. */
  async refreshKnown(): Promise<void> {
    await this.#applied;
    const agents = [...this.#byPid.values()].filter(hasAgent);
    if (agents.length === 0) return;
    for (const { session, running } of agents)
      if (running?.needsCheckAgain(session.lastOutputAt)) {
        await this.#inquiry.check(running);
        this.changed.announce(session);
      }
    await this.#quickLook(false);
    await this.#update(agents);
  }

  /** Looks again at these sessions' agents, and checks whether a wake could succeed. Their presence tells the answer. */
  async verify(runs: RunId[]): Promise<void> {
    const followed = runs.flatMap((run) => this.#byRun.get(run) ?? []);
    await this.#update(followed, true);
    await new PQueue({ concurrency: CHECKS_AT_ONCE }).addAll(
      followed.map(
        ({ running }) =>
          async () =>
            running && this.#inquiry.check(running),
      ),
    );
  }

  /** A fresh look at every pane's own process and agent. */
  async processStates(): Promise<QuickLook["processes"]> {
    return (await this.#quickLook(false)).processes;
  }

  /** The cheap look, a little more than once a second. It reads a table only if the evidence asks for one. */
  async tick(): Promise<void> {
    const all = [...this.#byPid.values()];
    // Where it can, this look is also all that notices a new session, or a tmux that answers again.
    const { noticeSessions } = this.#machine.can;
    if (all.length === 0 && !noticeSessions) return;
    const known = all.map(({ running }) => running);
    const look = await this.#quickLook(true);
    const begun = this.#observer.readsBegun;
    let paneGone = false;
    all.forEach((followed, index) => {
      const { evidence, running } = followed;
      const own = look.processes.get(shellPidOf(followed));
      const agent = running && look.processes.get(running.found.row.pid);
      if (running && running === known[index] && agent?.start !== running.found.row.start) {
        this.#dropAgent(followed);
        evidence.raise(begun);
      }
      paneGone ||= !own;
      if (!own && followed.shell) {
        followed.shell = null;
        evidence.raise(begun);
      }
      const isSettled = Boolean(agent && !agent.stopped && agent.groupId === own?.frontGroupId);
      if (own) evidence.seeFront(own, look.processes.get(own.frontGroupId ?? 0), isSettled, begun);
    });

    const now = this.#context.clock.now();
    if (!this.#ownRead && all.some(({ evidence }) => evidence.isDue(now))) {
      // Not waited for: a slow table must not delay the next check of the agents that are known.
      this.#ownRead = this.#takeTable().finally(() => {
        this.#ownRead = null;
      });
    }
    const isSilent = ({ pane, running }: Followed) => {
      const way = running?.agent.integration?.speaksThrough;
      return way === "its screen" || (way === "tmux" && !pane.rings && !noticeSessions);
    };
    const mustPoll = now - this.#listedAt >= TITLE_POLL_MS && all.some(isSilent);
    const hasFailed = noticeSessions && Object.values(this.#observer.listings ?? {}).some(({ ok }) => !ok);
    if (paneGone || look.tmuxChanged || mustPoll || hasFailed) await this.#observer.list();
    await this.#update(all.filter(({ running }, index) => running === known[index]));
  }

  #takeTable(): Promise<unknown> {
    return this.#observer.observe(CHEAP).then(
      () => this.#applied,
      () => {},
    );
  }

  /** Or a pane that nobody has looked into would be said to have no agent. Once, since panes may never rest. */
  async #replacePassedOver(): Promise<void> {
    await this.#applied;
    if (this.#passedOver) await this.#takeTable();
  }

  async #quickLook(listen: boolean): Promise<QuickLook> {
    const pids = new Set<number>();
    const files: string[] = [];
    // Always for all, since what is left out is let go of.
    for (const followed of this.#byPid.values()) {
      const { evidence, running } = followed;
      pids.add(shellPidOf(followed));
      if (evidence.frontPid) pids.add(evidence.frontPid);
      if (running) pids.add(running.found.row.pid);
      files.push(...(running?.statusPaths ?? []));
    }
    const order = ++this.#looksBegun;
    const look = await this.#machine.quickLook({ pids: [...pids], files, listen });
    if (order > this.#files.order) this.#files = { order, texts: look.files };
    return look;
  }

  /** A socket that did not answer changes nothing. */
  #follow(listings: Listings): void {
    this.#listedAt = this.#context.clock.now();
    const begun = this.#observer.readsBegun;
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
                evidence: new PaneEvidence(this.#machine.can.bePolled),
                running: null,
                shell: null,
                isVacant: false,
              };
        next.set(pane.pid, Object.assign(followed, { session, pane }));
        followed.evidence.seeTitle(pane.title, begun);
      }
    }
    this.#byPid = next;
    this.#byRun = groupBy(
      [...next.values()].sort((a, b) => Number(b.pane.active) - Number(a.pane.active)),
      ({ session }) => session.run,
    );
  }

  async #apply(observation: Observation): Promise<void> {
    const { account, order } = observation;
    const now = this.#context.clock.now();
    const isCurrent = ({ evidence }: Followed) => order > evidence.since;
    const panes = [...this.#byPid.values()].filter(isCurrent);
    const agents = this.#context.agents();
    const arrivals: { followed: Followed; found: Found }[] = [];

    for (const followed of panes) {
      const { session, pane, evidence, running } = followed;
      const rows: ProcessRow[] =
        (account.ok && account.groups.get(session.run)?.members.map(({ row }) => row)) || [];
      const root = shellOf(rows, pane.pid);
      const shellName = root && isPlainShell(root) ? root.name : null;
      const isAtPrompt = shellName !== null && root?.frontGroupId === root?.pid;
      const found = root && !isAtPrompt ? findFrontAgent(agents, rows, root.pid) : null;
      const leaderName = rows.find(({ pid }) => pid === root?.frontGroupId)?.name ?? null;
      // One that is starting may not yet have the process that will speak for it.
      const isStarting = found?.agent.integration && Date.now() - found.row.startedAt < STARTING_MS;
      const isKnown = found && running && identityKey(found.row) === identityKey(running.found.row);
      const isWhole = !isStarting || (isKnown && running.turn !== "unknown");
      evidence.answer(
        (found && isWhole) || isAtPrompt ? "explained" : "miss",
        { shellName, leaderName },
        now,
      );
      followed.shell = root ?? followed.shell;
      // The table is read beside the listing, and so may be from before a launch that the listing shows as begun.
      followed.isVacant = isAtPrompt && !pane.isLaunching && !followed.wasLaunching;
      followed.wasLaunching = pane.isLaunching;
      // With no timer to check it, a table that lacks the agent is what shows that it is gone.
      if (root && running && !rows.some((row) => identityKey(row) === identityKey(running.found.row)))
        this.#dropAgent(followed);
      if (isKnown) running.found = found;
      else if (found) arrivals.push({ followed, found });
    }

    if (arrivals.length > 0) await this.#admit(arrivals, isCurrent);
    this.#passedOver = [...this.#byPid.values()].some((each) => !each.running && !isCurrent(each));
    for (const { session, isVacant, running } of panes)
      if (isVacant && !running) this.vacated.announce(session);
    this.applied.announce(observation);
  }

  /** An agent's first turn is read before anyone hears of it, so that finding one is never a change of turn. */
  async #admit(
    arrivals: { followed: Followed; found: Found }[],
    isCurrent: (followed: Followed) => boolean,
  ): Promise<void> {
    const met = await this.#inquiry.meet(arrivals.map(({ followed, found }) => ({ ...followed, found })));
    const admitted = arrivals.flatMap(({ followed }, index) => {
      if (!met[index] || !isCurrent(followed)) return [];
      followed.running = met[index];
      return [followed];
    });
    await this.#quickLook(false);
    await this.#update(admitted).catch(() => {});
    for (const followed of admitted.filter(isCurrent))
      if (followed.running?.turn !== "unknown") followed.evidence.explain();
  }

  /** Reads what each agent says, then its screen, and then whichever files that makes worth a look. */
  async #update(panes: Followed[], isThorough = false): Promise<void> {
    const files = this.#files.texts;
    const agents = panes.filter(hasAgent).map(({ session, pane, running }) => ({ session, pane, running }));
    for (const { pane, running } of agents) {
      running.read(
        pane,
        running.statusPaths.map((path) => files.get(path)).find((text) => text != null) ?? null,
      );
      if (isThorough) running.screen.expectChange();
    }
    try {
      await this.#inquiry.look(
        agents.filter(({ session, running }) => running.needsLook(session.lastOutputAt)),
      );
    } finally {
      this.#settle(agents);
    }
    for (const { running } of agents) if (running.hasMoved) await running.followMove(this.#machine);
    const due = agents.filter(({ running }) => isThorough || running.needsSearch);
    if (due.length > 0)
      await this.#inquiry.search(
        due,
        [...this.#byPid.values()].flatMap(({ running }) => running ?? []),
      );
    this.#settle(agents);
  }

  #settle(agents: Located[]): void {
    for (const { session, running } of agents) {
      const { changed, turnBefore } = running.settle(session.lastOutputAt);
      if (turnBefore) this.turned.announce({ session, from: turnBefore, to: running.turn });
      if (changed) this.changed.announce(session);
    }
  }

  #dropAgent(followed: Followed): void {
    followed.running = null;
    this.changed.announce(followed.session);
  }
}
